// Word count on the GPU backend, and the same by a std::map.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "gpumr/host/count/word_count.hpp"

namespace gpumr::testing {

using WordCounts = std::map<std::string, std::uint64_t>;

WordCounts plain_counts(const std::string& text);
std::string count_lines(const WordCounts& counts);

std::string repeated(const std::string& piece, std::size_t times);
// Words drawn unevenly from `vocabulary`: short and long, with NUL bytes and shared prefixes.
std::string mixed_words(std::size_t words, std::size_t vocabulary, unsigned seed);

struct GpuCount {
  Options options{.backend = BackendChoice::gpu, .threads = 3};
  ResultOptions results;
  KeyOptions keys;
  Report report;

  // These return all parts joined.
  std::string count(const std::string& text);
  std::string merge(const std::string& lines);
};

}  // namespace gpumr::testing
