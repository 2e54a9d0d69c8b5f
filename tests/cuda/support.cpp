#include "gpumr/tests/cuda/support.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "gpumr/host/count/merge.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

std::string joined_parts(Options& options, const std::string& input,
                         const std::function<void()>& job) {
  const Scratch scratch;
  options.inputs = {scratch.write("in", input)};
  options.output = scratch / "out";
  job();
  std::string joined;
  for (int part = 0; part < std::max(options.reducers, 1); ++part) {
    joined += read_file(scratch / fmt::format("out/part-r-{:05}", part));
  }
  return joined;
}

}  // namespace

WordCounts plain_counts(const std::string& text) {
  constexpr const char* kSpaces = " \t\n\r\f";
  WordCounts counts;
  for (std::size_t at = text.find_first_not_of(kSpaces); at != std::string::npos;) {
    const std::size_t end = text.find_first_of(kSpaces, at);
    ++counts[text.substr(at, end - at)];
    at = text.find_first_not_of(kSpaces, end);
  }
  return counts;
}

std::string count_lines(const WordCounts& counts) {
  std::string lines;
  for (const auto& [word, count] : counts) lines += fmt::format("{}\t{}\n", word, count);
  return lines;
}

std::string repeated(const std::string& piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

std::string mixed_words(std::size_t words, std::size_t vocabulary, unsigned seed) {
  const std::array<std::string, 8> stems = {"",
                                            "w",
                                            "seven77",
                                            "twelve-bytes",
                                            "\xE6\xBD\xAE\xFF",
                                            std::string(8, '\0'),
                                            "http://example.org/a/long/shared/path/",
                                            "x"};
  const std::array<const char*, 8> gaps = {" ", " ", " ", "\n", "\t", "\r\n", "  ", "\f"};
  std::minstd_rand random(seed);
  std::string text;
  for (std::size_t at = 0; at < words; ++at) {
    const std::size_t most = 1 + random() % vocabulary;
    const std::size_t rank = random() % most;
    text += stems[rank % 8] + std::to_string(rank / 32) + std::string(rank / 8 % 4, '\0');
    text += gaps[random() % gaps.size()];
  }
  return text;
}

std::string GpuCount::count(const std::string& text) {
  return joined_parts(options, text,
                      [&] { report = word_count(options, keys, results, builtin_gpu()); });
}

std::string GpuCount::merge(const std::string& lines) {
  return joined_parts(options, lines,
                      [&] { report = merge_counts(options, results, builtin_gpu()); });
}

}  // namespace gpumr::testing
