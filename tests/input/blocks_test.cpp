// How files are cut into blocks.
#include <fmt/core.h>
#include <sys/resource.h>

#include <filesystem>

#include "gpumr/tests/input/fixture.hpp"

namespace gpumr::testing {
namespace {

// Runs each test on plain files, which are split, and on gzip files, which are read in order.
class Blocks : public Input, public ::testing::WithParamInterface<bool> {
 protected:
  std::string store(const std::string& name, const std::string& text) const {
    return scratch.write(name, GetParam() ? through("gzip -1", text) : text);
  }
};

INSTANTIATE_TEST_SUITE_P(, Blocks, ::testing::Bool(),
                         [](const auto& kind) { return kind.param ? "Stream" : "Plain"; });

TEST_P(Blocks, EverySpaceSizeGivesTheWholeText) {
  const Texts texts{kBom + "tide 潮水 tide\r\n\r\n\nebb\ttide\r\rflow " + std::string(70, 'w') +
                        " a b c d e f g h i j k l m n o p q r s t u v w x y z\r\n" + kBom + "end",
                    "",
                    kBom,
                    "lone return\r",
                    "\n",
                    kBom + kBom};
  Texts paths;
  for (const std::string& text : texts) paths.push_back(store(std::to_string(paths.size()), text));
  for (const CutRule& rule : sample_rules()) {
    for (std::size_t bytes = 1; bytes < 240; ++bytes) {
      ASSERT_EQ(check(paths, texts, {rule, {bytes}}), "") << bytes;
    }
  }
}

TEST_P(Blocks, ThreadsWithUnequalSpacesAgreeOnEveryCut) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    const Texts texts{random_text(random, 9000), random_text(random, 50), random_text(random, 900)};
    const Texts paths{store("a", texts[0]), store("b", texts[1]), store("c", texts[2])};
    for (const CutRule& rule : sample_rules()) {
      const Reading how{rule,
                        {1 + random() % 60, 1 + random() % 300, 1 + random() % 6000},
                        static_cast<unsigned>(1 + round % 4)};
      ASSERT_EQ(check(paths, texts, how), "") << round;
      std::uint64_t stored = 0;
      for (const std::string& path : paths) stored += std::filesystem::file_size(path);
      EXPECT_EQ(context->progress().input_bytes, stored);
    }
  }
}

TEST_P(Blocks, OneThreadReadsInOrder) {
  const std::string first = "one\n" + std::string(500, 'w') + "\ntwo\nthree\n";
  const std::vector<InputFile> files{
      {store("a", first)}, {store("b", "four")}, {store("c", first)}};
  for (const std::size_t bytes : {1, 50, 200, 600, 2000}) {
    std::string joined;
    for (const ReadBlock& block : read(files, {kCutAtLines, {bytes}})) joined += block.text;
    EXPECT_EQ(joined, fmt::format("{0}four\n{0}", first)) << bytes;
  }
}

TEST_P(Blocks, SmallFilesShareABlock) {
  const std::string path = store("a", kBom + "ab cd");
  const auto blocks = read(std::vector<InputFile>(100, {path}), {});
  ASSERT_EQ(blocks.size(), 1);
  EXPECT_EQ(blocks[0].block.segments.size(), 100);
  EXPECT_EQ(check_blocks(blocks, Texts(100, kBom + "ab cd"), kCutAtWords), "");
}

TEST_P(Blocks, NearLineEndsArePreferredAndBlocksAreNearlyFull) {
  std::string text;
  for (int line = 0; line < 5000; ++line) text += fmt::format("line {} of a few words\n", line);
  const auto blocks = read({{store("a", text)}}, {sample_rules()[2], {8192}});
  EXPECT_LE(blocks.size(), text.size() / 7000 + 1);
  for (const ReadBlock& read : blocks) EXPECT_FALSE(read.block.ends_mid_line);
}

TEST_P(Blocks, ACorpusOfOneLineIsCutAtWords) {
  std::string text;
  for (int word = 0; word < 20000; ++word) text += "word ";
  const auto blocks = read({{store("a", text)}}, {sample_rules()[2], {4096}});
  EXPECT_EQ(check_blocks(blocks, {text}, kCutAtWords), "");
  for (const ReadBlock& read : blocks) EXPECT_TRUE(read.in_space);
}

TEST_P(Blocks, TheLimitIsExactWhateverTheSpaceAndDelimiter) {
  CutRule rule = kCutAtWords;
  rule.max_record_bytes = 50;
  for (const char* after : {"", " b", "\n", "\rb", "\r\nb"}) {
    const std::string most = "a " + std::string(50, 'w') + after;
    const std::string good = store("good", most);
    const std::string bad = store("bad", "a " + std::string(51, 'w') + after);
    for (const std::size_t bytes : {1, 40, 51, 52, 53, 54, 55, 84, 85, 86, 4096}) {
      EXPECT_EQ(check({good}, {most}, {rule, {bytes}}), "");
      EXPECT_THAT(failure(bad, {rule, {bytes}}),
                  HasSubstr(bad + ": the word at byte 2 is longer than the limit of 50 bytes"));
    }
  }
}

TEST_P(Blocks, ALineThatCannotFitNamesTheMemoryThatItNeeds) {
  const std::string text = "short\n" + std::string(9 * kMiB, 'w') + "\r\nshort\n";
  const std::string path = store("a", text);
  options.memory = 64 * kMiB;
  EXPECT_THAT(failure(path, {kCutAtLines}),
              AllOf(HasSubstr(path + ": the line at byte 6"), HasSubstr("--memory 72M")));
  options.memory = 72 * kMiB;
  EXPECT_EQ(check({path}, {text}, {kCutAtLines}), "");
}

TEST_P(Blocks, LongRecordsTakeTurnsWithinTheirShare) {
  options.memory = 64 * kMiB;
  const std::vector<InputFile> files(6, {store("a", std::string(5 * kMiB, 'w'))});
  const auto source = make_file_source(files, kCutAtLines, restart());
  std::atomic<int> held = 0;
  std::atomic<int> records = 0;
  context->run_workers(3, [&](unsigned) {
    std::string space(4096 + kPaddingBytes, ' ');
    for (Block block; source->next({space.data(), 4096}, block); --held, ++records) {
      EXPECT_EQ(++held, 1);
      EXPECT_GT(context->memory().used(), 16 * kMiB);  // 11 MiB are the program's
      context->cancel().poll({}, 10);
    }
  });
  EXPECT_EQ(records, 6);
}

TEST_P(Blocks, AdjoiningRangesShareAFileExactly) {
  const std::string text = kBom + "one two\r\n\nthree " + std::string(40, 'w') + "\rfour five six";
  const std::string path = store("a", text);
  for (const CutRule& rule : sample_rules()) {
    for (std::uint64_t edge = 0; edge < text.size() + 3; ++edge) {
      auto blocks = read({{.path = path, .end = edge}}, {rule, {45}});
      for (auto& block : read({{path, {}, edge, edge + 7}}, {rule, {1}})) blocks.push_back(block);
      for (auto& block : read({{path, {}, edge + 7}}, {rule, {500}})) blocks.push_back(block);
      ASSERT_EQ(check_blocks(blocks, {text}, rule), "") << edge;
    }
  }
}

TEST_P(Blocks, ManyThreadsNeedFewDescriptors) {
  const std::string text(3000, '\n');
  const Texts paths(300, store("a", text));
  rlimit saved{};
  getrlimit(RLIMIT_NOFILE, &saved);
  const rlimit few{32, saved.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  EXPECT_EQ(
      error_of([&] { EXPECT_EQ(check(paths, Texts(300, text), {kCutAtLines, {999}, 48}), ""); }),
      "no error");
  setrlimit(RLIMIT_NOFILE, &saved);
}

TEST_F(Input, ARangeHoldsTheRecordsThatStartInIt) {
  const std::string path = scratch.write("a", "ab cd\nef gh\nij\n");
  const auto text_of = [&](std::uint64_t begin, std::uint64_t end, const CutRule& rule) {
    std::string text;
    for (const ReadBlock& block : read({{path, {}, begin, end}}, {rule})) text += block.text;
    return text;
  };
  EXPECT_EQ(text_of(0, 6, kCutAtLines), "ab cd\n");
  EXPECT_EQ(text_of(1, 6, kCutAtLines), "");
  EXPECT_EQ(text_of(6, 7, kCutAtLines), "ef gh\n");
  EXPECT_EQ(text_of(1, 7, kCutAtWords), "cd\nef \n");
  EXPECT_EQ(text_of(1, 7, sample_rules()[2]), "ef gh\n");
}

TEST_F(Input, AFileThatShrinksFailsTheJob) {
  const std::string path = scratch.write("a", std::string(1000, '\n'));
  const auto source = make_file_source({{path}}, kCutAtLines, restart());
  std::string space(100 + kPaddingBytes, ' ');
  Block block;
  ASSERT_TRUE(source->next({space.data(), 100}, block));
  std::filesystem::resize_file(path, 500);
  EXPECT_THAT(error_of([&] { read_blocks(*source, *context, {100}); }),
              HasSubstr(path + ": the file shrank"));
}

}  // namespace
}  // namespace gpumr::testing
