// Counted keys, and the options that filter, order and partition them.
#pragma once

#include <cstdint>
#include <memory>

#include "gpumr/host/backend/gpu_support.hpp"
#include "gpumr/host/engine/shuffle.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr {

enum class Partitioner : std::uint8_t { hash, alphabet, range };
// `usual` is by count with `top`, and otherwise by key.
enum class SortOrder : std::uint8_t { key, count, usual };

struct ResultOptions {
  Partitioner partitioner = Partitioner::hash;
  SortOrder sort = SortOrder::usual;
  std::uint64_t top = 0;  // 0 for all
  std::uint64_t min_count = 0;
  bool chart = false;
};

// Keys with 64-bit counts, in their final order.
struct Counts {
  std::unique_ptr<Ranges> ranges;
  int partitions = 1;
  bool by_count = false;  // then the inverted count comes between a key's prefix and its bytes

  PartitionPrefix prefix() const { return PartitionPrefix(partitions); }
  // What comes before the user's key in each key of `ranges`.
  std::size_t lead_bytes() const {
    return prefix().size() + (by_count ? sizeof(std::uint64_t) : 0);
  }
};

// The steps from a source to the Counts that ResultOptions ask for.
class CountPlan {
 public:
  // Throws UsageError.
  CountPlan(const ResultOptions& results, Context& context);

  CountsByKey job() const { return {.by_alphabet = results_.partitioner == Partitioner::alphabet}; }
  ShuffleSetup setup(const BlockSource& source) const;
  // `shuffle` was made with job() and setup(), and has all its records.
  Counts finish(Shuffle& shuffle) const;

 private:
  int first_partitions() const;
  CountFilter early_filter() const;
  Counts keep_top(Counts counts) const;

  ResultOptions results_;
  int reducers_;
  Context& context_;
};

// Adds up records that the host supplies. `gpu` may be null.
Program add_counts_program(CountsByKey job, const GpuSupport* gpu);

}  // namespace gpumr
