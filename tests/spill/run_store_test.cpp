#include "gpumr/host/spill/run_store.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "gpumr/tests/spill/records.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

// Some records in ranges of `step`.
class SlicedRecords final : public Ranges {
 public:
  SlicedRecords(const SortedRecords& records, std::size_t value_bytes, std::size_t step)
      : run_(run_of(records, value_bytes)), step_(step) {}

  std::size_t size() const override { return run_.size() / step_ + 1; }
  std::size_t largest_range_bytes() const override { return run_.view().bytes(); }
  void load(std::size_t range, Run& run) const override {
    run.clear();
    run.value_bytes = run_.value_bytes;
    run.append(run_.view().slice(range * step_, std::min((range + 1) * step_, run_.size())));
  }

 private:
  Run run_;
  std::size_t step_;
};

// Adds values byte by byte, so that a record that is lost or doubled shows.
void add_records(const SortedRecords& records, SortedRecords& sums) {
  for (const auto& [key, value] : records) {
    std::string& sum = sums.try_emplace(key, value.size(), '\0').first->second;
    std::ranges::transform(sum, value, sum.begin(), std::plus());
  }
}

void merge_plainly(std::span<const RunView> slices, Run& merged) {
  SortedRecords sums;
  for (const RunView slice : slices) {
    SortedRecords records;
    EXPECT_TRUE(append_in_order(slice, records));
    add_records(records, sums);
  }
  merged = run_of(sums, slices.front().value_bytes);
}

SortedRecords load_all(const Ranges& ranges) {
  SortedRecords records;
  Run run;
  for (std::size_t range = 0; range < ranges.size(); ++range) {
    ranges.load(range, run);
    EXPECT_TRUE(append_in_order(run.view(), records));
    EXPECT_LE(run.view().bytes(), ranges.largest_range_bytes());
  }
  return records;
}

TEST(RunStore, MergesAnyRunsInAnyNumberOfLevels) {
  const Scratch folder;
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const std::size_t value_bytes = round % 3 == 0 ? 3 : 8;
    const std::size_t range_bytes = std::array{0, 1, 100, 1000}.at(round % 4);
    Context context({.threads = 1 + round % 2U,
                     .memory = kGiB,
                     .temp_dir = folder.path(),
                     .tuning = {.range_bytes = range_bytes}});
    const std::size_t used = context.memory().used();
    {
      RunStore store(context);
      SortedRecords expected;
      for (std::size_t runs = 1 + random() % (round % 5 == 0 ? 80 : 5); runs > 0; --runs) {
        const SortedRecords records = random_records(random, runs % 4 == 0 ? 1 : 80, value_bytes);
        store.add(SlicedRecords(records, value_bytes, 1 + random() % 40), random() % 2 == 0);
        add_records(records, expected);
      }
      const auto merged = store.merged({merge_plainly, random() % 300});
      ASSERT_EQ(load_all(*merged), expected) << "round " << round;
      ASSERT_EQ(load_all(*merged), expected) << "loaded again, round " << round;
    }
    EXPECT_EQ(context.memory().used(), used);
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  }
}

TEST(RunStore, ALongKeyInEveryRunDoesNotMakeARangeTooLarge) {
  const Scratch folder;
  Context context({.threads = 1, .memory = 64 * kMiB, .temp_dir = folder.path()});
  RunStore store(context);
  SortedRecords expected;
  for (int run = 0; run < 20; ++run) {
    const SortedRecords records{{fmt::format("a{}", run), "1"}, {std::string(kMiB, 'k'), "1"}};
    store.add(SlicedRecords(records, 1, 2), false);
    add_records(records, expected);
  }
  const auto merged = store.merged({merge_plainly, 256 * kKiB});
  EXPECT_LE(merged->largest_range_bytes(), 4 * kMiB);
  EXPECT_TRUE(load_all(*merged) == expected);
}

}  // namespace
}  // namespace gpumr::testing
