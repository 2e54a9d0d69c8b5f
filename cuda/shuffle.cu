#include <algorithm>
#include <string>

#include "gpumr/cuda/algorithms.hpp"
#include "gpumr/cuda/launch.cuh"
#include "gpumr/cuda/shuffle.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr::gpu {
namespace {

// The indexes below `count` for which `keep` holds, in order.
template <class Keep>
DeviceArray<std::uint32_t> indexes_where(Stream& stream, std::size_t count, Keep keep) {
  const DeviceArray<std::uint32_t> places(stream, count + 1);
  std::uint32_t* before = places.data();
  for_each_index(stream, count + 1,
                 [=] __device__(std::size_t at) { before[at] = at < count && keep(at) ? 1 : 0; });
  exclusive_sum(stream, before, count + 1);
  DeviceArray<std::uint32_t> kept(stream, stream.read(before + count));
  for_each_index(stream, count, [=, out = kept.data()] __device__(std::size_t at) {
    if (before[at + 1] != before[at]) out[before[at]] = static_cast<std::uint32_t>(at);
  });
  return kept;
}

struct IsTaken {
  Slots slots;
  __device__ bool operator()(std::size_t slot) const {
    return slots.key(static_cast<std::uint32_t>(slot)).tail != 0;
  }
};

struct AtLeast {
  const std::uint64_t* counts;
  std::uint64_t least;
  __device__ bool operator()(std::size_t at) const { return counts[at] >= least; }
};

std::string download_key(const Stream& stream, const Slots& slots, std::uint32_t slot) {
  const SlotKey key = stream.read(&slots.key(slot));
  std::string bytes(length_of(key.tail), '\0');
  if (!is_far(key.tail)) return bytes.assign(reinterpret_cast<const char*>(&key), bytes.size());
  stream.download(bytes.data(), slots.arena + arena_word_of(key.tail), bytes.size());
  return bytes;
}

DeviceArray<SortKey> sort_keys(const Store& store, const DeviceArray<std::uint32_t>& order,
                               const JobKernels& job, int partitions) {
  Stream& stream = store.stream();
  const Slots slots = store.slots();
  const std::size_t prefix_bytes = PartitionPrefix(partitions).size();
  const DeviceArray<int> results(stream, partitions > 1 ? order.size() : 0);
  if (partitions > 1) job.partition(stream, slots, order, partitions, results.data());

  DeviceArray<SortKey> keys(stream, order.size());
  DeviceArray<unsigned> illegal(stream, 1);  // one more than the index of such a key
  illegal.zero();
  for_each_index(stream, order.size(),
                 [=, in = order.data(), parts = results.data(), out = keys.data(),
                  found = illegal.data()] __device__(std::size_t at) {
                   const int part = partitions > 1 ? parts[at] : 0;
                   if (part < 0 || part >= partitions) atomicMax(found, at + 1);
                   const SlotKey key = slots.key(in[at]);
                   out[at] = sort_key(key, slots.arena, part, prefix_bytes);
                 });
  if (const unsigned found = partitions > 1 ? stream.read(illegal.data()) : 0; found != 0) {
    const std::string key = download_key(stream, slots, stream.read(order.data() + found - 1));
    throw_bad_partition(job.describe(key), stream.read(results.data() + found - 1), partitions);
  }
  return keys;
}

__global__ void count_matches(std::size_t count, AtLeast matches, unsigned* total) {
  unsigned found = 0;
  for (std::size_t at = grid_thread(); at < count; at += grid_threads()) found += matches(at);
  const unsigned of_warp = warp_inclusive_sum(found);
  if (lane_index() == kWarpLanes - 1 && of_warp != 0) atomicAdd(total, of_warp);
}

// The greatest count that `top` keys reach, or 0. A search takes less than a sort would.
std::uint64_t least_of_top(Stream& stream, const DeviceArray<std::uint64_t>& counts,
                           std::uint64_t top) {
  DeviceArray<unsigned> total(stream, 1);
  const auto enough_reach = [&](std::uint64_t least) {
    total.zero();
    launch(stream, grid_for(stream, counts.size()), count_matches, counts.size(),
           AtLeast{counts.data(), least}, total.data());
    return stream.read(total.data()) >= top;
  };
  std::uint64_t least = 0;
  for (std::uint64_t bit = 1; bit != 0 && enough_reach(bit); bit *= 2) least = bit;
  for (std::uint64_t bit = least / 2; bit != 0; bit /= 2) {
    if (enough_reach(least | bit)) least |= bit;
  }
  return least;
}

}  // namespace

DeviceArray<Entry> shuffle(const Store& store, std::size_t log_used, const JobKernels& job,
                           int partitions) {
  const Trace trace("shuffle");
  Stream& stream = store.stream();
  const Slots slots = store.slots();
  const auto order = indexes_where(stream, slots.table_slots + log_used, IsTaken{slots});
  const std::size_t records = order.size();
  if (records == 0) return {};
  const DeviceArray<SortKey> keys = sort_keys(store, order, job, partitions);
  sort_by_key(stream, keys.data(), order.data(), records, slots.arena);

  const DeviceArray<std::uint32_t> starts(stream, records + 1);
  const std::size_t distinct =
      count_by_key(stream, keys.data(), starts.data(), records, slots.arena);
  stream.fill(starts.data() + distinct, 0, sizeof(std::uint32_t));
  exclusive_sum(stream, starts.data(), distinct + 1);
  const Groups groups{order.data(), starts.data(), static_cast<std::uint32_t>(records),
                      static_cast<std::uint32_t>(distinct)};
  if (distinct < records) job.fold(stream, slots, groups);

  DeviceArray<Entry> entries(stream, distinct);
  const std::size_t prefix_bits = 8 * PartitionPrefix(partitions).size();
  for_each_index(stream, distinct,
                 [=, sorted = keys.data(), out = entries.data()] __device__(std::size_t group) {
                   const std::uint32_t first = groups.starts[group];
                   const Word part =
                       prefix_bits == 0 ? 0 : sorted[first].first >> (64 - prefix_bits);
                   out[group] = {groups.order[first], static_cast<std::uint32_t>(part)};
                 });
  return entries;
}

DeviceArray<Entry> filtered(const Store& store, const DeviceArray<Entry>& entries,
                            CountFilter filter) {
  const Trace trace("filter");
  Stream& stream = store.stream();
  const Entry* all = entries.data();
  const DeviceArray<std::uint64_t> counts(stream, entries.size());
  for_each_index(stream, entries.size(),
                 [=, slots = store.slots(), out = counts.data()] __device__(std::size_t at) {
                   out[at] = slots.value<std::uint64_t>(all[at].slot);
                 });
  std::uint64_t least = filter.min_count;
  if (filter.top != 0) least = std::max(least, least_of_top(stream, counts, filter.top));

  const auto indexes = indexes_where(stream, entries.size(), AtLeast{counts.data(), least});
  DeviceArray<Entry> kept(stream, indexes.size());
  for_each_index(stream, kept.size(),
                 [=, in = indexes.data(), out = kept.data()] __device__(std::size_t at) {
                   out[at] = all[in[at]];
                 });
  return kept;
}

}  // namespace gpumr::gpu
