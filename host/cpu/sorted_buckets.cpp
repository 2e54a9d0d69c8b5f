#include "gpumr/host/cpu/sorted_buckets.hpp"

#include <algorithm>
#include <array>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/base/reusable.hpp"
#include "gpumr/host/cpu/key_sorter.hpp"
#include "gpumr/host/cpu/splitters.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr::cpu {
namespace {

// A bucket, its sorter's arrays and its Run fit in L2 together.
constexpr std::size_t kBucketBytes = 128 * kKiB;
// Each is a stream of writes that holds a line of the cache. Past the first number, buckets of
// twice the size save more in dealing than they cost to sort.
constexpr std::size_t kManyBuckets = 1024;
constexpr std::size_t kMostBuckets = 4096;
constexpr std::size_t kSamplesPerBucket = 8;

class Partitioner {
 public:
  Partitioner(const JobOps& ops, int partitions)
      : ops_(ops), partitions_(partitions), prefix_(partitions) {}

  int of(Text key) const {
    if (partitions_ == 1) return 0;
    const int partition = ops_.partition(ops_.job, key, partitions_);
    if (partition < 0 || partition >= partitions_) {
      throw_bad_partition(ops_.describe(ops_.job, key), partition, partitions_);
    }
    return partition;
  }

  const PartitionPrefix& prefix() const { return prefix_; }

  // The same records with their prefixes, in `scratch` if that changes them.
  Extent prefixed(const Extent& records, Buffer<char>& scratch) const {
    if (partitions_ == 1) return records;
    scratch.clear();
    records.each_record(ops_.value_bytes, [&](const char* record, std::size_t bytes) {
      const Text key = packed_key(record);
      char* out = scratch.extend(bytes + prefix_.size());
      store(out, static_cast<std::uint32_t>(key.size() + prefix_.size()));
      prefix_.write(of(key), out + kSizeBytes);
      wide_copy(out + kSizeBytes + prefix_.size(), key.data(), bytes - kSizeBytes);
    });
    return {scratch.data(), scratch.size()};
  }

 private:
  const JobOps& ops_;
  int partitions_;
  PartitionPrefix prefix_;
};

// Samples each page's first records, in proportion to its bytes. The hash has shuffled them.
Run choose_splitters(const std::vector<LogPage>& pages, std::size_t bytes, std::size_t buckets,
                     const JobOps& ops, const Partitioner& partitioner) {
  std::vector<std::pair<int, Text>> samples;
  const std::size_t stride = bytes / (buckets * kSamplesPerBucket) + 1;
  std::size_t owed = 0;
  for (const LogPage& page : pages) {
    owed += page.bytes;
    for (std::size_t at = 0; owed >= stride && at < page.bytes; owed -= stride) {
      const Text key = packed_key(page.data + at);
      samples.emplace_back(partitioner.of(key), key);
      at += packed_bytes(page.data + at, ops.value_bytes);
    }
    owed %= stride;
  }
  std::sort(samples.begin(), samples.end());
  samples.erase(std::unique(samples.begin(), samples.end()), samples.end());

  Run splitters;
  const std::size_t step = std::max<std::size_t>(samples.size() / buckets, 2);
  for (std::size_t at = step; at < samples.size() && buckets > 1; at += step) {
    const auto [partition, key] = samples[at];
    const auto [last_partition, last_key] = samples[at - 1];
    partitioner.prefix().write(partition, splitters.keys.extend(partitioner.prefix().size()));
    if (partition == last_partition) splitters.keys.append(separator(last_key, key));
    splitters.end_record(&at);
  }
  return splitters;
}

// One thread's part of every bucket: extents, cut from pages as the buckets grow.
class Dealer {
 public:
  Dealer(const Splitters& splitters, std::size_t extent_bytes, PagePool& pool)
      : splitters_(splitters),
        extent_bytes_(extent_bytes),
        pool_(pool),
        open_(splitters.buckets()) {}

  void deal(const Extent& records, std::size_t value_bytes) {
    std::array<Text, Splitters::kBatch> keys;
    std::array<std::uint32_t, Splitters::kBatch> buckets;
    for (const char *next = records.data, *end = next + records.bytes; next < end;) {
      std::size_t count = 0;
      for (; count < keys.size() && next < end; next += packed_bytes(next, value_bytes)) {
        __builtin_prefetch(next + 2048);
        __builtin_prefetch(next + 2048 + 64);
        keys[count++] = packed_key(next);
      }
      std::fill(keys.begin() + count, keys.end(), keys[0]);
      splitters_.find(keys.data(), buckets.data());
      for (std::size_t at = 0; at < count; ++at) {
        const std::size_t bytes = kSizeBytes + keys[at].size() + value_bytes;
        Open& open = open_[buckets[at]];
        if (static_cast<std::size_t>(open.end - open.next) < bytes + kWideCopyBytes) {
          reopen(buckets[at], bytes + kWideCopyBytes);
        }
        wide_copy(open.next, keys[at].data() - kSizeBytes, bytes);
        open.next += bytes;
        __builtin_prefetch(open.next + 2 * kWideCopyBytes, 1);
      }
    }
  }

  // The page that was just dealt is in this core's cache, and so the best to write to next.
  void reuse(const LogPage& page) {
    if (page.capacity > kPageBytes || spare_ != nullptr)
      return pool_.give_back(page.data, page.capacity);
    spare_ = page.data;
  }

  void hand_over(std::vector<std::vector<Extent>>& buckets) {
    for (std::uint32_t bucket = 0; bucket < open_.size(); ++bucket) close(bucket);
    for (const auto& [bucket, extent] : closed_) buckets[bucket].push_back(extent);
  }

  Buffer<char> scratch;

 private:
  struct Open {
    char* begin = nullptr;
    char* next = nullptr;
    char* end = nullptr;
  };

  void close(std::uint32_t bucket) {
    const Open& open = open_[bucket];
    if (open.begin == nullptr) return;
    closed_.push_back({bucket, {open.begin, static_cast<std::size_t>(open.next - open.begin)}});
  }

  void reopen(std::uint32_t bucket, std::size_t needed) {
    close(bucket);
    // Unless a record is a small part of an extent, it gets its own, which wastes nothing.
    std::size_t bytes = needed > extent_bytes_ / 4 ? needed : extent_bytes_;
    char* begin = nullptr;
    if (bytes > kPageBytes) {
      begin = pool_.take(bytes);
    } else {
      if (page_.size() < needed)
        page_ = {spare_ != nullptr ? std::exchange(spare_, nullptr) : pool_.take(), kPageBytes};
      bytes = std::min(bytes, page_.size());
      begin = page_.data();
      page_ = page_.subspan(bytes);
    }
    open_[bucket] = {begin, begin, begin + bytes};
  }

  const Splitters& splitters_;
  std::size_t extent_bytes_;
  PagePool& pool_;
  std::vector<Open> open_;
  std::vector<std::pair<std::uint32_t, Extent>> closed_;
  std::span<char> page_;  // not yet given to a bucket
  char* spare_ = nullptr;
};

class Buckets final : public Ranges {
 public:
  Buckets(std::vector<std::vector<Extent>> buckets, const JobOps& ops)
      : buckets_(std::move(buckets)), ops_(ops) {
    for (const auto& bucket : buckets_) {
      std::size_t bytes = 0;
      for (const Extent& extent : bucket) bytes += extent.bytes;
      largest_bytes_ = std::max(largest_bytes_, bytes);
    }
  }

  std::size_t size() const override { return buckets_.size(); }
  void load(std::size_t range, Run& run) const override {
    sorters_.borrow()->sort(buckets_[range], ops_, run);
  }
  std::size_t largest_range_bytes() const override { return largest_bytes_; }

 private:
  std::vector<std::vector<Extent>> buckets_;
  JobOps ops_;
  std::size_t largest_bytes_ = 0;
  mutable Reusable<KeySorter> sorters_;
};

}  // namespace

std::unique_ptr<Ranges> sort_into_buckets(std::vector<LogPage> pages, PagePool& pool,
                                          const JobOps& ops, int partitions, Context& context) {
  std::size_t bytes = 0;
  for (const LogPage& page : pages) bytes += page.bytes;
  const std::size_t tuned = context.tuning().range_bytes;
  const std::size_t bucket_bytes =
      tuned != 0 ? tuned : std::clamp(bytes / kManyBuckets, kBucketBytes, 2 * kBucketBytes);
  const std::size_t wanted = std::min(bytes / bucket_bytes + 1, kMostBuckets);
  const Partitioner partitioner(ops, partitions);
  const Splitters splitters(choose_splitters(pages, bytes, wanted, ops, partitioner));

  // The threads' last, half-empty extents come to about a sixteenth of the records.
  const std::size_t share = bytes / (splitters.buckets() * context.threads() * 8);
  const std::size_t extent_bytes = std::clamp(std::bit_floor(share), kKiB, 8 * kKiB);
  std::vector<Dealer> dealers;
  dealers.reserve(context.threads());
  while (dealers.size() < context.threads()) dealers.emplace_back(splitters, extent_bytes, pool);
  const auto deal = [&](std::size_t at, unsigned worker) {
    Dealer& dealer = dealers[worker];
    dealer.deal(partitioner.prefixed(pages[at], dealer.scratch), ops.value_bytes);
    dealer.reuse(pages[at]);
  };
  // Dealing makes copies of a page, so the very large ones are dealt one at a time.
  const auto large = std::ranges::partition(
      pages, [](const LogPage& page) { return page.bytes <= 2 * kBucketBytes; });
  const std::size_t usual = pages.size() - large.size();
  context.for_each(usual, deal);
  for (std::size_t at = usual; at < pages.size(); ++at) deal(at, 0);

  std::vector<std::vector<Extent>> buckets(splitters.buckets());
  for (Dealer& dealer : dealers) dealer.hand_over(buckets);
  return std::make_unique<Buckets>(std::move(buckets), ops);
}

}  // namespace gpumr::cpu
