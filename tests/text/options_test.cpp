#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "gpumr/host/text/key_rules.hpp"
#include "gpumr/tests/support/scratch.hpp"
#include "gpumr/tests/text/count_keys.hpp"

namespace gpumr::testing {
namespace {

std::string usage_error_of(const KeyOptions& options) {
  Context context({});
  try {
    const KeyRules rules(options, context);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no usage error";
}

TEST(KeyOptions, SenselessOnesAreRefusedByName) {
  const std::vector<std::pair<KeyOptions, const char*>> cases = {
      {{.ngram = 0}, "--ngram"},
      {{.ngram = 17}, "--ngram"},
      {{.tokenizer = Tokenizer::line, .ngram = 2}, "--ngram"},
      {{.fields = "1", .ngram = 2}, "--ngram"},
      {{.min_length = -1}, "--min-length"},
      {{.delimiter = ","}, "--delimiter"},
      {{.fields = "1", .delimiter = "::"}, "--delimiter"},
      {{.fields = "1", .delimiter = "\n"}, "--delimiter"},
      {{.dict = "words"}, "--dict"},
      {{.user_dict = "words"}, "--user-dict"},
      {{.tokenizer = Tokenizer::jieba, .quantifiers = "words"}, "--quantifiers"},
      {{.tokenizer = Tokenizer::ik, .no_hmm = true}, "--no-hmm"},
      {{.json_field = ".text"}, "--json-field"}};
  for (const auto& [options, name] : cases) {
    EXPECT_THAT(usage_error_of(options), ::testing::StartsWith(name));
  }
  for (const char* list :
       {"0", "1,", "-", "3-2", "1-2-3", "1--2", "a", "1 2", "4294967297", "1,1,1,1,1,1,1,1,1"}) {
    EXPECT_THAT(usage_error_of({.fields = list}), ::testing::StartsWith("--fields")) << list;
  }
}

TEST(KeyOptions, OnesThatChangeNothingNeedNoPass) {
  Context context({});
  EXPECT_TRUE(KeyRules({.skip_invalid = true, .min_length = 1}, context).plain_words());
  EXPECT_FALSE(KeyRules({.tokenizer = Tokenizer::line}, context).plain_words());
}

TEST(KeyOptions, AStopListThatCouldNeverMatchIsRefused) {
  EXPECT_THAT(error_of([] { run_keys({"的"}, {{Tokenizer::unicode}, "a\n\xB5\xC4\n"}); }),
              ::testing::HasSubstr("stop: byte 2 is not UTF-8"));
}

}  // namespace
}  // namespace gpumr::testing
