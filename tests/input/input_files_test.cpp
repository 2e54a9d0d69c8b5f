// How paths, folders and globs become files.
#include <sys/stat.h>

#include <filesystem>

#include "gpumr/tests/input/fixture.hpp"

namespace gpumr::testing {
namespace {

namespace fs = std::filesystem;

class Paths : public Input {
 protected:
  Paths() { fs::current_path(scratch.path()); }
  ~Paths() override { fs::current_path(start_); }

  void make(const Texts& names) const {
    for (const std::string& name : names) scratch.write(name, "text");
  }

  // The paths, joined by spaces.
  std::string find(Texts inputs) {
    options.inputs = std::move(inputs);
    std::string found;
    for (const InputFile& file : find_input_files(restart())) {
      found += (found.empty() ? "" : " ") + file.path;
    }
    return found;
  }
  std::string refusal(const std::string& input) {
    return error_of([&] { find({input}); });
  }

 private:
  fs::path start_ = fs::current_path();
};

TEST_F(Paths, FoldersAreWalkedInByteOrderWithoutHiddenNames) {
  make({"in/b", "in/B", "in/é", "in/a/z", "in/_SUCCESS", "in/.git/x", "in/a/_logs/x", "in/c_"});
  EXPECT_EQ(find({"in/"}), "in/B in/a/z in/b in/c_ in/é");
  EXPECT_EQ(context->progress().total_input_bytes, 20);
  EXPECT_EQ(context->finish().input_files, 5);
}

TEST_F(Paths, ANamedFileIsAlwaysReadAndCountsEachTime) {
  make({"_a", ".d/b"});
  EXPECT_EQ(find({"_a", ".d", "_a"}), "_a .d/b _a");
}

TEST_F(Paths, GlobsAreHadoops) {
  make({"a1", "a2", "ab", "b1", "中1", "*1", "_h1", "d/x", "d/y", "e/x", "_d/x", "_d/_x"});
  EXPECT_EQ(find({"a*"}), "a1 a2 ab");
  EXPECT_EQ(find({"?1"}), "*1 a1 b1 中1");
  EXPECT_EQ(find({"a[0-9]"}), "a1 a2");
  EXPECT_EQ(find({"a[^1]", "a[!1b]", "[一-龥]?"}), "a2 ab a2 中1");
  EXPECT_EQ(find({"\\*1", "[*]1"}), "*1 *1");
  EXPECT_EQ(find({"{b,a{1,b},a?}*"}), "a1 a2 ab b1");
  EXPECT_EQ(find({"{e/x,d/{x,y},e/?}"}), "e/x d/x d/y e/x");
  EXPECT_EQ(find({"[de]"}), "d/x d/y e/x");
  EXPECT_EQ(find({"*/x"}), "d/x e/x");
  EXPECT_EQ(find({"_d/*", "_*/x", "./d/../e//?"}), "_d/x _d/x ./d/../e/x");
  EXPECT_EQ(find({scratch / "b?"}), scratch / "b1");
  EXPECT_THAT(refusal("_h*"), HasSubstr("_h*: no file has this name or matches it"));
}

TEST_F(Paths, ANameThatExistsIsNoGlob) {
  make({"a[1] é", "a1 é", "d[x]/f", "dx/f", "open[", "open{"});
  EXPECT_EQ(find({"a[1] é", "d[x]/*", "o*[", "o*{"}), "a[1] é d[x]/f open[ open{");
}

TEST_F(Paths, AwkwardGlobsEndQuickly) {
  make({std::string(200, 'a')});
  std::string stars;
  std::string groups;
  for (int repeat = 0; repeat < 60; ++repeat) {
    stars += "*a";
    groups += "{a,b}";
  }
  EXPECT_THAT(refusal(stars + "b"), HasSubstr("no file"));
  EXPECT_THAT(refusal(groups), HasSubstr("more than 10000 names"));
}

TEST_F(Paths, LinksAreFollowedButLoopsAreNot) {
  make({"in/sub/a", "other/b", "c"});
  fs::create_symlink("../other", "in/folder");
  fs::create_symlink("../c", "in/file");
  fs::create_symlink("..", "in/up");
  fs::create_symlink(".", "in/sub/here");
  fs::create_symlink("self", "in/self");
  fs::create_symlink("../in", "other/back");
  ASSERT_EQ(mkfifo("in/fifo", 0600), 0);
  EXPECT_EQ(find({"in"}), "in/file in/folder/b in/sub/a");
  EXPECT_THAT(context->finish().notices, ElementsAre(HasSubstr("skipped 5 ")));
  fs::create_symlink("gone", "in/broken");
  EXPECT_THAT(refusal("in"), HasSubstr("in/broken: the link leads to no file"));
}

TEST_F(Paths, TheOutputIsReadOnlyIfItIsNamed) {
  make({"in/a", "in/out/part-r-00000"});
  fs::create_symlink("out", "in/latest");
  options.output = "./in/out/";
  EXPECT_EQ(find({"in", "in/*"}), "in/a in/a");
  EXPECT_EQ(find({"in/out", "in/out/part*"}), "in/out/part-r-00000 in/out/part-r-00000");
}

TEST_F(Paths, BadPathsAreRefused) {
  EXPECT_EQ(refusal("gone\n"), "gone\\n: cannot open: No such file or directory");
  EXPECT_THAT(refusal(""), HasSubstr("name is empty"));
  EXPECT_THAT(refusal("hdfs://cluster/*.txt"), AllOf(HasSubstr("spark"), HasSubstr("pipe")));
  ASSERT_EQ(mkfifo("fifo", 0600), 0);
  EXPECT_THROW(find({"fifo", "./fifo"}), UsageError);
}

TEST_F(Paths, AnEmptyFolderIsNoticed) {
  make({"in/_SUCCESS"});
  EXPECT_EQ(find({"in"}), "");
  EXPECT_THAT(context->finish().notices, ElementsAre(HasSubstr("no input file")));
}

TEST_F(Paths, SizesAreEstimatedFromASample) {
  make({"a", "b.gz"});
  const auto expected = [&](std::vector<InputFile> files) {
    return make_file_source(std::move(files), kCutAtLines, restart())->expected_bytes();
  };
  EXPECT_EQ(expected(std::vector<InputFile>(2001, {"a"})), 8004);
  EXPECT_EQ(expected({{"a", {}, 1, 3}}), 2);
  EXPECT_GT(expected({{"b.gz"}}), 4);
  EXPECT_EQ(expected({{"a"}, {"/dev/null"}}), std::nullopt);
}

TEST_F(Paths, OnlyPlainFilesAreSplittable) {
  EXPECT_TRUE(is_splittable({scratch.write("a", kBom + "a")}, restart()));
  EXPECT_FALSE(is_splittable({scratch.write("b", through("gzip", "a"))}, *context));
  EXPECT_FALSE(is_splittable({scratch.write("c", "\xFF\xFE\x0A\x4E")}, *context));
  EXPECT_FALSE(is_splittable({"/dev/zero"}, *context));
  options.encoding = "GBK";
  EXPECT_FALSE(is_splittable({scratch.write("d", "a")}, restart()));
}

}  // namespace
}  // namespace gpumr::testing
