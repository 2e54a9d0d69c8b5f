#include "gpumr/host/spill/frame.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "gpumr/host/spill/spool.hpp"
#include "gpumr/tests/spill/records.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {
namespace {

std::string frame_of(const SortedRecords& records, std::size_t value_bytes = 8) {
  Buffer<char> scratch;
  Buffer<char> frame;
  encode_frame(run_of(records, value_bytes).view(), scratch, frame);
  return std::string(frame.view());
}

bool is_intact(std::string_view frame) {
  Buffer<char> scratch;
  Run run;
  return take_frame(frame, scratch, run);
}

SortedRecords numbered(int first, int end) {
  SortedRecords records;
  for (int number = first; number < end; ++number) {
    records[fmt::format("https://example.org/{:08}", number)] = {1, 0, 0, 0, 0, 0, 0, 0};
  }
  return records;
}

TEST(Frame, GivesBackAnyRecordsAndOnlyItsOwnBytes) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const std::size_t value_bytes = std::array{8, 8, 0, 1, 24}.at(round % 5);
    const SortedRecords records = random_records(random, 100, value_bytes);
    const std::string stored = frame_of(records, value_bytes) + "rest";
    std::string_view frames = stored;
    Buffer<char> scratch;
    gpumr::Run run{.value_bytes = value_bytes};
    ASSERT_TRUE(take_frame(frames, scratch, run));
    EXPECT_EQ(frames, "rest");
    SortedRecords decoded;
    ASSERT_TRUE(append_in_order(run.view(), decoded));
    ASSERT_EQ(decoded, records) << "round " << round;
  }
}

TEST(Frame, StoresSimilarKeysInFewBytes) { EXPECT_LT(frame_of(numbered(0, 1000)).size(), 5000); }

TEST(Frame, AnyFlippedBitOrLostEndIsNoticed) {
  std::string frame = frame_of(numbered(95, 105));
  ASSERT_TRUE(is_intact(frame));
  for (std::size_t at = 0; at < frame.size(); ++at) {
    EXPECT_FALSE(is_intact(frame.substr(0, at))) << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = frame;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
      EXPECT_FALSE(is_intact(damaged)) << at;
    }
  }
  EXPECT_FALSE(is_intact(std::string(frame.size(), '\0')));
}

class Spools : public ::testing::Test {
 protected:
  static SortedRecords read(const Spool& spool, std::uint64_t begin, std::uint64_t end) {
    Spool::Scratch scratch;
    gpumr::Run run;
    spool.read(begin, end, scratch, run);
    SortedRecords records;
    EXPECT_TRUE(append_in_order(run.view(), records));
    return records;
  }

  Scratch folder;
  Context context{{.threads = 1, .memory = 64 * kMiB, .temp_dir = folder.path()}};
  Spool::Disk disk{context};
};

TEST_F(Spools, AReadCrossesMemoryTheFileAndWhatIsPending) {
  Spool spool(disk, true);
  Spool other(disk, false);
  std::vector<std::uint64_t> offsets{0};
  for (int frame = 0; frame < 7; ++frame) {
    const Lease pressure(context.memory(), frame % 4 == 0 ? 0 : 32 * kMiB);
    spool.append(frame_of(numbered(10 * frame, 10 * frame + 10)));
    offsets.push_back(spool.size());
    if (frame < 6) spool.flush();
    if (frame == 2) other.append("between");
    other.flush();
  }
  EXPECT_GT(disk.end, spool.size() / 2);
  EXPECT_LT(disk.end, spool.size() * 3 / 4);
  for (int first = 0; first <= 7; ++first) {
    for (int end = first; end <= 7; ++end) {
      EXPECT_EQ(read(spool, offsets[first], offsets[end]), numbered(10 * first, 10 * end));
    }
  }
}

TEST_F(Spools, DamageOnDiskIsAnErrorThatNamesTheFolder) {
  Spool spool(disk, false);
  spool.append(frame_of(numbered(0, 100)));
  spool.flush();
  const auto names_the_folder = ::testing::AllOf(::testing::StartsWith(folder.path()),
                                                 ::testing::HasSubstr("came back damaged"));
  disk.file.write_at("damage", 50);
  EXPECT_THAT(error_of([&] { read(spool, 0, spool.size()); }), names_the_folder);
  ASSERT_EQ(ftruncate(disk.file.fd(), 10), 0);
  EXPECT_THAT(error_of([&] { read(spool, 0, spool.size()); }), names_the_folder);
}

}  // namespace
}  // namespace gpumr::testing
