// A Run on the device, cut into ranges that the host loads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpumr/cuda/lane.hpp"
#include "gpumr/cuda/store.hpp"

namespace gpumr::gpu {

class DeviceRun final : public Ranges {
 public:
  // Where a range starts.
  struct Cut {
    std::uint64_t record;
    std::uint64_t key_byte;
  };

  // Copies the entries' records, each key after its PartitionPrefix, and waits for the stream.
  DeviceRun(const Store& store, const DeviceArray<Entry>& entries, int partitions,
            std::size_t range_bytes, Lanes& lanes);

  std::size_t size() const override { return cuts_.size() - 1; }
  std::size_t largest_range_bytes() const override { return largest_bytes_; }
  void load(std::size_t range, Run& run) const override;
  // Adds the range to the records in `run`.
  void append(std::size_t range, Lane& lane, Run& run) const;

 private:
  Lanes& lanes_;
  std::size_t value_bytes_;
  DeviceArray<std::uint32_t> key_ends_;  // modulo 2^32
  DeviceArray<char> keys_;
  DeviceArray<char> values_;
  std::vector<Cut> cuts_;
  std::size_t largest_bytes_ = 0;
};

}  // namespace gpumr::gpu
