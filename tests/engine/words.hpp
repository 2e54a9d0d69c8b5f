// Counts words with the engine, and with a std::map.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "gpumr/host/count/word_count.hpp"

namespace gpumr::testing {

// In the order of the output.
using WordCounts = std::vector<std::pair<std::string, std::uint64_t>>;

struct Counted {
  WordCounts counts;
  Report report;
};

Counted count_words(BlockSource& source, Context& context);
// Without `options.threads` there are three.
Counted count_words(const std::string& text, Options options);

WordCounts count_with_a_map(const std::string& text, int reducers = 1);

// Frequent and rare words of every kind of byte, whose lengths lie around the engine's thresholds.
std::string random_words(std::mt19937& random, int words);

}  // namespace gpumr::testing
