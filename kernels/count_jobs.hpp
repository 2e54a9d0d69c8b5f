// The jobs behind the built-in commands.
#pragma once

#include <cstdint>

#include "gpumr/kernels/combiners.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/lowered_job.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr {

struct CountsByKey {
  using Key = Text;
  using Value = std::uint64_t;

  bool by_alphabet = false;

  GPUMR_HD int partition(Text key, int partitions) const {
    return by_alphabet ? alphabet_partition(key) : hash_partition(key, partitions);
  }
};

// `gpumr wordcount`.
struct WordCountJob : CountsByKey {
  static constexpr Records records = Records::words;
  static constexpr Sum combine{};

  template <class Emit>
  GPUMR_HD GPUMR_INLINE void map(Text word, Emit& emit) const {
    emit(word, 1);
  }
};

// Adds up counts that the host has parsed or made: `gpumr merge`, `gpumr streaming`, and sorting
// by count.
struct AddCountsJob : CountsByKey {
  static constexpr Records records = Records::none;

  // A sum that passes kMaxCount stays past it, so that the output can refuse it.
  GPUMR_HD static Value combine(Value a, Value b) { return a + b < a ? ~Value{0} : a + b; }
};

using CountWords = Lowered<WordCountJob>;
using AddCounts = Lowered<AddCountsJob>;

}  // namespace gpumr
