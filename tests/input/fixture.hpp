// What the input tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "gpumr/tests/input/block_check.hpp"
#include "gpumr/tests/support/scratch.hpp"

namespace gpumr::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

inline const std::string kBom = "\xEF\xBB\xBF";

// Short and long words and lines, with every kind of line end.
inline std::string random_text(std::mt19937& random, std::size_t bytes) {
  const Texts pieces{"a", "x", "y", "潮", " ", " ", "\t", "\n", "\r", "\r\n", kBom, {'\0'}};
  const std::size_t kinds = random() % 2 == 0 ? pieces.size() : 5;
  std::string text;
  while (text.size() < bytes) {
    text += random() % 64 == 0 ? std::string(random() % 200, 'w') : pieces[random() % kinds];
  }
  return text;
}

class Input : public ::testing::Test {
 protected:
  struct Reading {
    CutRule rule = kCutAtWords;
    std::vector<std::size_t> spaces = {64 * kKiB};
    unsigned threads = 1;
  };

  Context& restart() {
    context = std::make_unique<Context>(options);
    return *context;
  }

  std::vector<ReadBlock> read(const std::vector<InputFile>& files, const Reading& how) {
    const std::size_t used = restart().memory().used();
    auto blocks = read_blocks(*make_file_source(files, how.rule, *context), *context, how.spaces,
                              how.threads);
    EXPECT_EQ(context->memory().used(), used);
    return blocks;
  }

  // Empty if all is well.
  std::string check(const Texts& paths, const Texts& texts, const Reading& how) {
    std::vector<InputFile> files;
    for (const std::string& path : paths) files.push_back({path});
    return check_blocks(read(files, how), texts, how.rule);
  }
  std::string check(const std::string& path, const std::string& text) {
    return check(Texts{path}, {text}, {});
  }

  std::string failure(const std::string& path, const Reading& how) {
    return error_of([&] { read({{path}}, how); });
  }
  std::string failure(const std::string& path) { return failure(path, {}); }

  // What a shell command makes of the bytes.
  std::string through(const std::string& command, std::string_view bytes) const {
    const std::string line =
        "(" + command + ") <" + scratch.write(".from", bytes) + " >" + scratch / ".to";
    EXPECT_EQ(std::system(line.c_str()), 0) << line;  // NOLINT(bugprone-command-processor)
    return read_file(scratch / ".to");
  }

  Scratch scratch;
  Options options{.threads = 1, .memory = 4 * kGiB};
  std::unique_ptr<Context> context;
};

}  // namespace gpumr::testing
