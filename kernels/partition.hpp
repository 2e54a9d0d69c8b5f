// Hadoop's partitioners, and how a key carries its partition through the shuffle.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/text.hpp"

namespace gpumr {

// Hadoop's hash of signed bytes. Text.hashCode() starts at 1.
GPUMR_HD constexpr std::uint32_t hadoop_hash(Text key, std::uint32_t hash = 1) {
  for (const char c : key)
    hash = 31 * hash + static_cast<std::uint32_t>(static_cast<signed char>(c));
  return hash;
}

GPUMR_HD constexpr int partition_of_hash(std::uint32_t hash, int partitions) {
  return static_cast<int>((hash & 0x7fffffff) % static_cast<std::uint32_t>(partitions));
}

GPUMR_HD constexpr int hash_partition(Text key, int partitions) {
  return partition_of_hash(hadoop_hash(key), partitions);
}

// 0 below 'a', 1 for a-m, 2 for n-z and 3 for the rest, by the first character in Java's lower
// case.
GPUMR_HD constexpr int alphabet_partition(Text key) {
  if (key.empty()) return 0;
  const auto first = static_cast<std::uint8_t>(ascii_lower(key[0]));
  if (first < 'a') return 0;
  if (first <= 'm') return 1;
  if (first <= 'z') return 2;
  // Java lowers U+0130 to i and the Kelvin sign to k.
  return key.starts_with("\xC4\xB0") || key.starts_with("\xE2\x84\xAA") ? 1 : 3;
}

// A shuffled key starts with its partition, big-endian, so byte order groups the partitions and
// nothing after the first sort knows of them. With one partition the prefix is empty.
class PartitionPrefix {
 public:
  GPUMR_HD constexpr explicit PartitionPrefix(int partitions) {
    for (int rest = partitions - 1; rest > 0; rest >>= 8) ++bytes_;
  }

  GPUMR_HD constexpr std::size_t size() const { return bytes_; }
  GPUMR_HD constexpr void write(int partition, char* out) const {
    for (std::size_t at = bytes_; at-- > 0; partition >>= 8) out[at] = static_cast<char>(partition);
  }
  GPUMR_HD constexpr int read(Text key) const {
    int partition = 0;
    for (std::size_t at = 0; at < bytes_; ++at) partition = partition << 8 | key.byte(at);
    return partition;
  }
  GPUMR_HD constexpr Text strip(Text key) const {
    return {key.data() + bytes_, key.size() - bytes_};
  }

 private:
  std::uint32_t bytes_ = 0;
};

}  // namespace gpumr
