// Records in Arrow's layout: the currency between backends, spills and output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {

// Key `i` is `keys[offsets[i] .. offsets[i + 1])`. The keys are padded, and under 2 GiB in all.
struct RunView {
  const std::uint32_t* offsets = nullptr;
  const char* keys = nullptr;
  const char* values = nullptr;
  std::size_t size = 0;
  std::size_t value_bytes = 0;

  Text key(std::size_t at) const { return {keys + offsets[at], offsets[at + 1] - offsets[at]}; }
  const char* value_data(std::size_t at) const { return values + at * value_bytes; }
  template <class Value = std::uint64_t>
  Value value(std::size_t at) const {
    return load<Value>(values + at * sizeof(Value));
  }
  std::size_t key_bytes() const { return size == 0 ? 0 : offsets[size] - offsets[0]; }
  std::size_t bytes() const { return key_bytes() + size * (sizeof(*offsets) + value_bytes); }
  RunView slice(std::size_t begin, std::size_t end) const {
    return {offsets + begin, keys, value_data(begin), end - begin, value_bytes};
  }
  // In a sorted view, the first record whose key is not below `wanted`.
  std::size_t lower_bound(Text wanted) const {
    std::size_t low = 0;
    for (std::size_t high = size; low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (key(middle) < wanted) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

// Owns records. Out of a shuffle its keys are unique and ascending, each after its PartitionPrefix;
// on the way into one they are in any order.
struct Run {
  Buffer<std::uint32_t> offsets;  // one more than the records, or empty; the first is 0
  Buffer<char> keys;
  Buffer<char> values;
  std::size_t value_bytes = sizeof(std::uint64_t);

  std::size_t size() const { return offsets.empty() ? 0 : offsets.size() - 1; }
  RunView view() const { return {offsets.data(), keys.data(), values.data(), size(), value_bytes}; }
  std::size_t allocated_bytes() const {
    return offsets.allocated_bytes() + keys.allocated_bytes() + values.allocated_bytes();
  }
  void clear() {
    offsets.clear();
    keys.clear();
    values.clear();
  }
  // Adds a record whose key is whatever was appended to `keys` since the last record.
  void end_record(const void* value) {
    if (offsets.empty()) offsets.push_back(0);
    offsets.push_back(static_cast<std::uint32_t>(keys.size()));
    std::memcpy(values.extend(value_bytes), value, value_bytes);
  }
  void append(Text key, const void* value) {
    keys.append(key);
    end_record(value);
  }
  void append(RunView records) {
    for (std::size_t at = 0; at < records.size; ++at)
      append(records.key(at), records.value_data(at));
  }
  // Keeps the records for which `keep(index)` is true, without the first `strip` bytes of their
  // keys.
  template <class Keep>
  void filter(std::size_t strip, Keep&& keep) {
    std::size_t kept = 0;
    std::uint32_t used = 0;
    const RunView all = view();
    for (std::size_t at = 0; at < all.size; ++at) {
      if (!keep(at)) continue;
      const Text key = all.key(at).substr(strip);
      std::memmove(keys.data() + used, key.data(), key.size());
      std::memmove(values.data() + kept * value_bytes, all.value_data(at), value_bytes);
      offsets[kept++] = std::exchange(used, used + static_cast<std::uint32_t>(key.size()));
    }
    offsets.resize(kept + 1);
    offsets[kept] = used;
    keys.resize(used);
    values.resize(kept * value_bytes);
  }
  void strip_keys(std::size_t bytes) {
    if (bytes > 0) filter(bytes, [](std::size_t /*at*/) { return true; });
  }
};

}  // namespace gpumr
