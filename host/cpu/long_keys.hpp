// Combines the keys that InlineKeys does not take.
//
// Records wait in a batch for their shard. A key that comes again while it waits is combined there,
// which keeps frequent keys away from the shards' locks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpumr/host/cpu/collector.hpp"

namespace gpumr::cpu {

// One thread's.
class LongKeys {
 public:
  explicit LongKeys(Collector& collector);

  // Neither needs padding.
  void add(Text key, const char* value);
  void flush();

 private:
  struct Batch {
    std::uint32_t records = 0;
    std::uint32_t bytes = 0;
  };
  struct Waiting {
    std::uint64_t hash;
    char* record;
  };

  void send(std::size_t shard);
  void add_oversized(std::uint64_t hash, Text key, const char* value);

  Collector& collector_;
  JobOps ops_;
  std::vector<Batch> batches_;
  Buffer<char> records_;     // packed, kBatchBytes a shard
  Buffer<Waiting> waiting_;  // kBatchRecords a shard
  std::vector<Waiting> recent_;
};

}  // namespace gpumr::cpu
