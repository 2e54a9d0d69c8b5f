#include <algorithm>

#include "gpumr/cuda/algorithms.hpp"
#include "gpumr/cuda/device_run.hpp"
#include "gpumr/cuda/launch.cuh"
#include "gpumr/kernels/partition.hpp"

namespace gpumr::gpu {
namespace {

using Cut = DeviceRun::Cut;

DeviceArray<std::uint64_t> key_offsets(const Store& store, const DeviceArray<Entry>& entries,
                                       PartitionPrefix prefix) {
  const std::size_t count = entries.size();
  DeviceArray<std::uint64_t> offsets(store.stream(), count + 1);
  for_each_index(store.stream(), count + 1,
                 [=, slots = store.slots(), in = entries.data(),
                  out = offsets.data()] __device__(std::size_t at) {
                   out[at] = at < count ? prefix.size() + slots.text(in[at].slot).size() : 0;
                 });
  exclusive_sum(store.stream(), offsets.data(), count + 1);
  return offsets;
}

void gather_records(const Store& store, const DeviceArray<Entry>& entries, PartitionPrefix prefix,
                    const std::uint64_t* offsets, std::uint32_t* key_ends, char* keys,
                    char* values) {
  for_each_index(store.stream(), entries.size(),
                 [=, slots = store.slots(), in = entries.data()] __device__(std::size_t at) {
                   const Entry entry = in[at];
                   const Text key = slots.text(entry.slot);
                   const std::size_t value_bytes = slots.layout.value_bytes;
                   key_ends[at] = static_cast<std::uint32_t>(offsets[at + 1]);
                   prefix.write(static_cast<int>(entry.partition), keys + offsets[at]);
                   memcpy(keys + offsets[at] + prefix.size(), key.data(), key.size());
                   memcpy(values + at * value_bytes, &slots.value(entry.slot), value_bytes);
                 });
}

// A cut at each multiple of `range_bytes`, and one at the end.
std::vector<Cut> find_cuts(Stream& stream, const std::uint64_t* offsets, Cut end,
                           std::size_t fixed_bytes, std::size_t range_bytes) {
  range_bytes = std::max(range_bytes, fixed_bytes);
  const DeviceArray<Cut> found(stream, (end.key_byte + end.record * fixed_bytes) / range_bytes + 2);
  for_each_index(stream, found.size(), [=, out = found.data()] __device__(std::size_t range) {
    const std::size_t record = first_where(end.record, [&](std::size_t at) {
      return offsets[at] + at * fixed_bytes >= range * range_bytes;
    });
    out[range] = {record, offsets[record]};
  });
  std::vector<Cut> cuts = found.to_host();
  const auto same = [](const Cut& a, const Cut& b) { return a.record == b.record; };
  cuts.erase(std::unique(cuts.begin(), cuts.end(), same), cuts.end());
  if (cuts.size() == 1) cuts.push_back(end);
  return cuts;
}

}  // namespace

DeviceRun::DeviceRun(const Store& store, const DeviceArray<Entry>& entries, int partitions,
                     std::size_t range_bytes, Lanes& lanes)
    : lanes_(lanes), value_bytes_(store.slots().layout.value_bytes) {
  const Trace trace("gather");
  Stream& stream = store.stream();
  const PartitionPrefix prefix(partitions);
  const auto offsets = key_offsets(store, entries, prefix);
  const Cut end{entries.size(), stream.read(offsets.data() + entries.size())};
  key_ends_ = DeviceArray<std::uint32_t>(stream, end.record);
  keys_ = DeviceArray<char>(stream, end.key_byte);
  values_ = DeviceArray<char>(stream, end.record * value_bytes_);
  gather_records(store, entries, prefix, offsets.data(), key_ends_.data(), keys_.data(),
                 values_.data());

  const std::size_t fixed_bytes = sizeof(std::uint32_t) + value_bytes_;
  cuts_ = find_cuts(stream, offsets.data(), end, fixed_bytes, range_bytes);
  for (std::size_t at = 0; at + 1 < cuts_.size(); ++at) {
    const std::size_t bytes = cuts_[at + 1].key_byte - cuts_[at].key_byte +
                              (cuts_[at + 1].record - cuts_[at].record) * fixed_bytes;
    largest_bytes_ = std::max(largest_bytes_, bytes);
  }
}

void DeviceRun::load(std::size_t range, Run& run) const {
  run.clear();
  append(range, *lanes_.borrow(), run);
}

void DeviceRun::append(std::size_t range, Lane& lane, Run& run) const {
  const Trace trace("load range");
  const Cut begin = cuts_[range];
  const std::size_t records = cuts_[range + 1].record - begin.record;
  const std::size_t key_bytes = cuts_[range + 1].key_byte - begin.key_byte;
  const auto shift = static_cast<std::uint32_t>(run.keys.size() - begin.key_byte);
  run.value_bytes = value_bytes_;
  if (run.offsets.empty()) run.offsets.push_back(0);
  std::uint32_t* ends = run.offsets.extend(records);
  lane.receive(ends, key_ends_.data() + begin.record, records * sizeof(*ends));
  for (std::size_t at = 0; at < records; ++at) ends[at] += shift;
  lane.receive(run.keys.extend(key_bytes), keys_.data() + begin.key_byte, key_bytes);
  lane.receive(run.values.extend(records * value_bytes_),
               values_.data() + begin.record * value_bytes_, records * value_bytes_);
}

}  // namespace gpumr::gpu
