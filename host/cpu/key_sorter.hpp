// Sorts records that fit in the cache, and combines those with equal keys.
//
// Some bytes of each key and its index make one number. The numbers are sorted, and then each group
// that ties is sorted by its next bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "gpumr/host/backend/run.hpp"
#include "gpumr/host/cpu/record_log.hpp"

namespace gpumr::cpu {

// Up to 8 bytes of a padded key from `depth`, big-endian, with zeros after its end.
GPUMR_INLINE std::uint64_t bytes_at(Text key, std::size_t depth) {
  static constexpr char kOnesThenZeros[16] = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
  const char* mask = kOnesThenZeros + 8 - std::min<std::size_t>(key.size() - depth, 8);
  return __builtin_bswap64(load<std::uint64_t>(key.data() + depth) & load<std::uint64_t>(mask));
}

// One thread's. It keeps its buffers between calls.
class KeySorter {
 public:
  void sort(std::span<const Extent> extents, const JobOps& ops, Run& sorted);
  void merge(std::span<const RunView> slices, const JobOps& ops, Run& merged);

 private:
  struct Record {
    Text key;
    const char* value;
  };
  // Places in `order_` whose keys agree up to `depth`, once they are filled up with zeros.
  struct Group {
    std::uint32_t begin;
    std::uint32_t end;
    std::size_t depth;
  };

  void sort_records(const JobOps& ops, Run& sorted);
  void sort_group(Group group);
  void sort_pair(Group group);
  void settle_ended(Group& group);
  std::size_t shared_bytes(const Group& group) const;
  void gather(const JobOps& ops, Run& sorted) const;
  Text key_at(std::size_t place) const { return records_[order_[place]].key; }

  Buffer<Record> records_;
  Buffer<std::uint32_t> order_;  // indices of `records_`; kRepeat marks a key equal to the last
  Buffer<std::uint32_t> unsorted_;
  Buffer<std::uint64_t> numbers_;
  Buffer<std::uint64_t> spare_;
  Buffer<Group> groups_;
  std::size_t key_bytes_ = 0;
};

}  // namespace gpumr::cpu
