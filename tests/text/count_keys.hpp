// Counts the keys of some files with KeyRules and a std::map.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "gpumr/host/backend/block.hpp"
#include "gpumr/host/base/report.hpp"
#include "gpumr/host/text/key_options.hpp"

namespace gpumr {
class KeyRules;
}  // namespace gpumr

namespace gpumr::testing {

using KeyCounts = std::map<std::string, std::uint64_t>;

struct KeyJob {
  KeyOptions options;
  std::string stopwords;  // the list itself
  std::size_t block_bytes = 1 << 20;
  std::size_t memory = 0;
  std::string suffix = ".txt";
};

struct KeyResult {
  KeyCounts counts;
  Report report;
};

// The keys within each block. A program links either map_on_cpu.cpp or map_on_gpu.cpp.
KeyCounts map_blocks(const KeyRules& rules, const std::vector<Block>& blocks);

// The files are named 0.txt, 1.txt and so on. Blocks are stitched in a shuffled order.
KeyResult run_keys(const std::vector<std::string>& files, const KeyJob& job);

inline KeyCounts count_keys(const std::string& text, const KeyOptions& options) {
  return run_keys({text}, {options}).counts;
}

// Up to `most` of the parts, picked at random and joined.
std::string random_text(std::mt19937& random, const std::vector<std::string>& parts, int most);

std::string repeated(const std::string& text, std::size_t times);

}  // namespace gpumr::testing
