#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "gpumr/tests/jobs/jobs.hpp"
#include "gpumr/tests/support/backends.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

class Jobs : public OnEachBackend {
 protected:
  Options options_for(const std::string& text, const Tuning& tuning = {}) {
    return {.inputs = {scratch_.write("in.txt", text)},
            .output = scratch_ / "out",
            .overwrite = true,
            .backend = GetParam(),
            .threads = 3,
            .tuning = tuning};
  }
  std::string part(const std::string& name) const { return read_file(scratch_ / ("out/" + name)); }
  // The emulator is slow.
  static int scaled(int count) { return on_gpu() ? count / 10 : count; }

  template <class Job>
  void check_substrings();

  static constexpr Tuning kCramped{
      .block_bytes = 512, .device_block_bytes = 1024, .spill_bytes = 1, .range_bytes = 256};
  Scratch scratch_;
};
GPUMR_ON_EACH_BACKEND(Jobs);

TEST_P(Jobs, TupleKeysSortNaturally) {
  const std::vector<std::string> stems{"", "\0"s, "a", "a\0"s, "a\0\0"s, "a\1", "ab", "\xFF"};
  const std::vector<std::int32_t> numbers{INT32_MIN, -256, -1, 0, 1, 255, 256, INT32_MAX};
  std::mt19937 random(1);
  std::string text = "first,0,0\n";
  std::map<std::pair<std::string, std::int32_t>, std::int64_t> expected{{{"first", 0}, 0}};
  for (int line = 0; line < scaled(3000); ++line) {
    const std::string word = stems[random() % 8] + stems[random() % 8];
    const std::int32_t number = numbers[random() % 8];
    const std::int64_t weight = static_cast<std::int32_t>(random());
    text += word + ',' + std::to_string(number) + ',' + std::to_string(weight) + "\r\n";
    expected[{word, number}] += weight;
  }
  for (const Tuning& tuning : {Tuning{}, kCramped}) {
    auto next = expected.begin();
    run(TupleSums{}, options_for(text, tuning), [&](const TupleSums::Key& key, std::int64_t sum) {
      ASSERT_NE(next, expected.end());
      const auto& [word, number, initial] = key;
      EXPECT_EQ(std::pair(word.str(), number), next->first);
      EXPECT_EQ(initial.str(), next->first.first.substr(0, 1));
      EXPECT_EQ(sum, next++->second);
    });
    EXPECT_EQ(next, expected.end());
  }
}

TEST_P(Jobs, PartitionChoosesThePartFile) {
  Options options = options_for("b,1,2\na,-1,3\nb,1,4\n");
  options.reducers = 3;
  const Report report = run(TupleSums{}, options);
  EXPECT_EQ(part("part-r-00000"), "a\t-1\ta\t3\n");
  EXPECT_EQ(part("part-r-00001"), "");
  EXPECT_EQ(part("part-r-00002"), "b\t1\tb\t6\n");
  EXPECT_EQ(report.map_output_records, 3);
  EXPECT_EQ(report.reduce_output_records, 2);
}

TEST_P(Jobs, APartitionOutOfRangeNamesTheKey) {
  Options options = options_for("b,1,2\nodd,-1,3\n");
  options.reducers = 2;
  for (const int wrong : {-1, 2, 256}) {
    EXPECT_THAT(error_of([&] { run(TupleSums{.wrong_part = wrong}, options); }),
                HasSubstr("illegal partition " + std::to_string(wrong) + " for the key \"odd"));
    EXPECT_FALSE(std::filesystem::exists(options.output));
  }
}

TEST_P(Jobs, ARejectedRecordIsNamed) {
  EXPECT_THAT(error_of([&] { run(TupleSums{}, options_for("b,1,2\nb,x,2\n")); }),
              HasSubstr("in.txt: map rejected the record at byte 6"));
}

template <class Job>
void Jobs::check_substrings() {
  std::mt19937 random(2);
  std::string text;
  std::map<std::string, std::pair<std::uint64_t, std::uint32_t>> firsts_and_times;
  for (int words = scaled(100); words > 0; --words, text += ' ') {
    std::string upper(1 + random() % 40, 'A');
    for (char& c : upper) c = static_cast<char>(c + random() % 2);
    for (std::size_t begin = 0; begin < upper.size(); ++begin) {
      for (std::size_t size = 1; begin + size <= upper.size(); ++size) {
        ++firsts_and_times.try_emplace(upper.substr(begin, size), text.size(), 0)
              .first->second.second;
      }
      text += ascii_lower(upper[begin]);
    }
  }
  std::string expected;
  for (const auto& [key, value] : firsts_and_times) {
    expected +=
        key + '\t' + std::to_string(value.first) + '\t' + std::to_string(value.second) + '\n';
  }
  for (const Tuning& tuning : {Tuning{}, kCramped, Tuning{.no_table = true}}) {
    run(Job{}, options_for(text, tuning));
    EXPECT_TRUE(part("part-r-00000") == expected);
  }
}

TEST_P(Jobs, MapMayBuildAnyNumberOfKeys) { check_substrings<Substrings<4>>(); }

TEST_P(Jobs, ValuesMayBeLarge) { check_substrings<Substrings<300>>(); }

Prices shop() {
  return {.prices = {{"tea", 3}, {"jam", 2}, {"bread", 5}, {"a-rather-long-name", 9}},
          .group_by_length = std::vector<std::int16_t>{0, 0, 0, 300, 0, -2}};
}

TEST_P(Jobs, SideDataAndCountersReachBothSides) {
  const Report report = run(shop(), options_for("tea\tbread gin jam\ntea rum\n"));
  EXPECT_EQ(part("part-r-00000"), "-2\t5\n300\t2\n300\t3\n300\t3\n");
  EXPECT_EQ(report.counters, (decltype(report.counters){{"groups", 2}, {"unknown", 2}}));
}

TEST_P(Jobs, ReduceMayStopEarly) {
  Prices job = shop();
  job.most_values = 1;
  run(job, options_for("tea bread jam tea bread\n"));
  EXPECT_EQ(part("part-r-00000"), "-2\t5\n300\t2\n");
}

TEST_P(Jobs, ValuesSuitTheStandardAlgorithms) {
  Prices job = shop();
  job.most_values = 0;
  run(job, options_for("tea bread jam tea\n"));
  EXPECT_EQ(part("part-r-00000"), "-2\t1\n300\t3\n");
}

TEST_P(Jobs, OneKeysValuesAscendAcrossRangesAndRuns) {
  std::mt19937 random(3);
  std::string text;
  std::vector<std::pair<std::string, double>> expected;
  for (int line = 0; line < scaled(6000); ++line) {
    const std::string key = random() % 10 == 0 ? "hot\0"s : "hot";
    const int quarters = static_cast<int>(random() % 4000) - 2000;
    text += key + ',' + std::to_string(quarters) + '\n';
    expected.emplace_back(key, quarters / 4.0);
  }
  std::ranges::sort(expected);
  decltype(expected) pairs;
  run(SortPairs{}, options_for(text, kCramped),
      [&](Text key, double value) { pairs.emplace_back(key.str(), value); });
  EXPECT_EQ(pairs, expected);
}

TEST_P(Jobs, TextKeysGoWhereHadoopSendsThem) {
  // Text.hashCode() of a one-byte key is 31 plus the byte.
  Options options = options_for("a,1\nb,2\nc,-6\na,0\n");
  options.reducers = 2;
  run(SortPairs{}, options);
  EXPECT_EQ(part("part-r-00000"), "a\t0\na\t0.25\nc\t-1.5\n");
  EXPECT_EQ(part("part-r-00001"), "b\t0.5\n");
}

TEST_P(Jobs, AMapOnlyJobKeepsTheOrderOfItsInput) {
  Options options = options_for("z y!\r\nskipped\r\nb! a b!", {.block_bytes = 8});
  options.inputs.push_back(scratch_.write("also.txt", "\n!\n"));
  run(Grep{}, options);
  EXPECT_EQ(part("part-m-00000"),
            "y!\tin.txt\t0\nz\tin.txt\t0\nb!\tin.txt\t15\na\tin.txt\t15\nb!\tin.txt\t15\n"
            "!\talso.txt\t1\n");
  options.reducers = 2;
  EXPECT_THAT(error_of([&] { run(Grep{}, options); }), HasSubstr("map-only"));
}

TEST_P(Jobs, ACallbackMayThrow) {
  const Options options = options_for("a,1\nb,2\n");
  EXPECT_THROW(run(SortPairs{}, options, [](Text, double) { throw std::domain_error("enough"); }),
               std::domain_error);
}

std::string line_of(const auto&... fields) {
  Buffer<char> line;
  api::print_line(line, fields...);
  return std::string(line.view());
}

TEST(Lines, OnlyExtremeNumbersHaveAnExponent) {
  EXPECT_EQ(line_of(100000.0, -0.0001, 0.1F, 0.0), "100000\t-0.0001\t0.1\t0\n");
  EXPECT_EQ(line_of(1e16, -2.5e-7, HUGE_VAL), "1e+16\t-2.5e-07\tinf\n");
}

TEST(Lines, AnEmptyTupleHasNoField) {
  EXPECT_EQ(line_of("key", std::tuple<>()), "key\n");
  EXPECT_EQ(line_of(std::tuple<>()), "\n");
}

}  // namespace
}  // namespace gpumr::testing
