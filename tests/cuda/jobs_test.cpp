// Users' jobs, through what the GPU does its own way: atomics, locks, and resuming a stalled `map`.
#include <gmock/gmock.h>

#include <cstdint>
#include <gpumr/gpumr.hpp>
#include <map>
#include <string>
#include <vector>

#include "gpumr/tests/support/gpu.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {

// Each line "N" emits Kind::of(0) ... Kind::of(N - 1), under `keys` keys of two lengths.
template <class Kind>
struct Series : Kind {
  using Key = Text;
  static constexpr const char* counters[2] = {"emitted", "lines"};
  static constexpr int kLongKeyBytes = 20;

  int keys = 1;

  template <class Emit>
  GPUMR_HD void map(Text line, Emit& emit) const {
    int count = 0;
    if (!parse(line, count)) return emit.fail();
    emit.count("lines", -1);
    for (int at = 0; at < count; ++at) {
      const int key = at % keys;
      const char name[kLongKeyBytes] = {static_cast<char>(key), static_cast<char>(key >> 8)};
      emit(Text(name, key % 2 == 0 ? 2 : kLongKeyBytes), Kind::of(at));
      emit.count("emitted");
    }
  }
};

struct NumbersOfEachWidth {
  struct Value {
    std::int8_t least;
    std::uint16_t sum;
    float most;
    std::int64_t wide_sum;
    double real_sum;
    std::int64_t wide_least;
    bool operator==(const Value&) const = default;
  };
  static constexpr ByField<Min, Sum, Max, Sum, Sum, Min> combine{};
  GPUMR_HD static Value of(int at) {
    const std::int64_t wide = (at % 3 - 1) * std::int64_t{0xfffffff1} * at;
    return {static_cast<std::int8_t>(at * 7),
            static_cast<std::uint16_t>(at * 999),
            -0.5F * static_cast<float>(at),
            wide,
            0.25 * at,
            wide};
  }
};

template <int kWords>
struct OpaqueArray {
  struct Value {
    std::uint32_t words[kWords];
    bool operator==(const Value&) const = default;
  };
  GPUMR_HD static Value combine(Value a, const Value& b) {
    for (int at = 0; at < kWords; ++at) a.words[at] += b.words[at];
    return a;
  }
  GPUMR_HD static Value of(int at) {
    Value value{};
    value.words[0] = 1;
    value.words[kWords - 1] = static_cast<std::uint32_t>(at);
    return value;
  }
};

// Its keys are built, some of them in the arena, from side data and the record's position.
struct LabelledPlaces {
  using Key = std::tuple<Text, std::uint32_t>;
  using Value = std::uint64_t;
  static constexpr Records records = Records::words;
  static constexpr Sum combine{};

  SideArray<char> label;

  template <class Emit>
  GPUMR_HD void map(Text word, const Position& where, Emit& emit) const {
    emit({Text(label.data(), word.size()), where.file_index}, where.offset + where.file.size());
  }
};

namespace {

class GpuJobs : public ::testing::Test {
 protected:
  void SetUp() override { GPUMR_SKIP_WITHOUT_GPU(); }

  template <class Kind>
  void check_series(const std::vector<int>& lines, int keys) {
    using Value = typename Kind::Value;
    std::string text;
    std::map<int, Value> expected;
    std::int64_t emitted = 0;
    for (const int count : lines) {
      text += std::to_string(count) + "\n";
      emitted += count;
      for (int at = 0; at < count; ++at) {
        const auto [held, is_new] = expected.try_emplace(at % keys, Kind::of(at));
        if (!is_new) held->second = Kind::combine(held->second, Kind::of(at));
      }
    }
    options.inputs = {scratch.write("in", text)};
    std::map<int, Value> found;
    const Report report = run(Series<Kind>{{}, keys}, options, [&](Text key, const Value& value) {
      EXPECT_TRUE(found.emplace(key.byte(0) | key.byte(1) << 8, value).second);
    });
    EXPECT_TRUE(found == expected) << keys << " keys";
    EXPECT_EQ(report.map_output_records, static_cast<std::uint64_t>(emitted));
    EXPECT_EQ(report.counters.at("emitted"), emitted);
    EXPECT_EQ(report.counters.at("lines"), -static_cast<std::int64_t>(lines.size()));
  }

  template <class Kind>
  void check_every_path() {
    for (const Tuning& tuning : {Tuning{}, Tuning{.table_slots = 3}, Tuning{.spill_bytes = 60'000},
                                 Tuning{.no_table = true}}) {
      options.tuning = tuning;
      check_series<Kind>(std::vector<int>(1200, 4), 3);
      check_series<Kind>({2500, 0, 1, 1800}, 1500);
    }
  }

  Scratch scratch;
  Options options{.backend = BackendChoice::gpu, .threads = 2};
};

TEST_F(GpuJobs, ReadyMadeCombinersOnNumbersOfEachWidth) { check_every_path<NumbersOfEachWidth>(); }
TEST_F(GpuJobs, OpaqueCombiner) { check_every_path<OpaqueArray<3>>(); }
TEST_F(GpuJobs, ValueTooLargeForSharedMemory) { check_every_path<OpaqueArray<70>>(); }

TEST_F(GpuJobs, OneRecordEmitsMoreThanTheDeviceHolds) {
  options.gpu_memory = 300 * kKiB;
  check_series<OpaqueArray<3>>({20'000}, 9000);
}

TEST_F(GpuJobs, FirstRejectedRecordIsNamed) {
  options.threads = 1;
  options.inputs = {scratch.write("good", "1\n2\n"), scratch.write("bad", "1\r\n22\nx\n3\ny\n")};
  EXPECT_EQ(error_of([&] { run(Series<OpaqueArray<3>>{}, options, [](const auto&...) {}); }),
            scratch / "bad" + ": map rejected the record at byte 6");
}

TEST_F(GpuJobs, BuiltKeysSideDataAndPositions) {
  std::map<std::pair<std::size_t, std::uint32_t>, std::uint64_t> expected;
  for (const std::uint32_t file : {0, 1}) {
    const std::string name = file == 0 ? "a" : "longer";
    std::string text;
    for (std::size_t word = 0; word < 600; ++word) {
      expected[{1 + word % 150, file}] += text.size() + (scratch / name).size();
      text += std::string(1 + word % 150, 'w') + " ";
    }
    options.inputs.push_back(scratch.write(name, text));
  }
  options.tuning.block_bytes = 5000;
  decltype(expected) found;
  run(LabelledPlaces{std::vector<char>(150, 'L')}, options,
      [&](const LabelledPlaces::Key& key, std::uint64_t sum) {
        const auto [label, file] = key;
        EXPECT_EQ(label.str(), std::string(label.size(), 'L'));
        found[{label.size(), file}] = sum;
      });
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace gpumr::testing
