#include <fmt/core.h>
#include <gtest/gtest.h>

#include "gpumr/host/text/key_syntax.hpp"
#include "gpumr/tests/text/reference.hpp"
#include "gpumr/tests/text/run_pass.hpp"

namespace gpumr::testing {
namespace {

// The field's lines, "skipped" or "malformed".
std::string field_of(const std::string& line, const std::string& path = "text") {
  const JsonField pass{{}, parse_json_path(path)};
  const auto verdict = [](const PassResult& result) -> std::string {
    if (result.tally.fault != Fault::none) return "malformed";
    return result.made.empty() ? "skipped" : result.made;
  };
  std::string wide = verdict(run_pass_with<WideScan>(pass, line + "\n"));
  EXPECT_EQ(verdict(run_pass_with<ByteScan>(pass, line + "\n")), wide) << line;
  return wide;
}

std::string random_json(std::mt19937& random, int depth, bool object = false) {
  const auto pick = [&](const std::vector<std::string>& all) { return all[random() % all.size()]; };
  const auto kind = object ? 0 : random() % 7;
  if (depth == 0 || kind >= 5) {
    return pick({"null", "true", "false", "0", "-0.5", "12e3", "1E-2", "\"\"", "{}", "[ ]"});
  }
  if (kind >= 3) {
    static const std::vector<std::string> parts = {
        "a",       " ",       "\\n", "\\r", "\\\\", "\\\"", "\\/", "\\b\\f\\t",         "\\u0000",
        "\\u00e9", "\\u6F6e", "潮",  "{",   "]",    "text", ":",   std::string(29, 'w')};
    return random_text(random, parts, 7).insert(0, 1, '"') + '"';
  }
  std::string text = kind < 2 ? "{" : "[";
  for (auto left = random() % 5; left > 0; --left) {
    text += pick({"", " ", "\t"});
    if (kind < 2)
      text += pick({"\"a\":", "\"b\" : ", "\"\\u0061\":", "\"ab\":", "\"\":", "\"a.b\":"});
    text += random_json(random, depth - 1) + pick({"", " "}) + (left > 1 ? "," : "");
  }
  return text + (kind < 2 ? "}" : "]");
}

void damage_json(std::mt19937& random, std::string& line) {
  const std::string bytes = "{}[]\",:\\ 0-.eu\x01\xFF\xC3tn";
  const std::size_t at = random() % line.size();
  line.replace(at, random() % 2, random() % 2, bytes[random() % bytes.size()]);
}

TEST(JsonField, AgreesWithAnotherParserOnRandomAndDamagedRecords) {
  std::mt19937 random(3);
  std::map<std::string, int> kinds;
  for (int round = 0; round < 4000; ++round) {
    std::string line = random_json(random, 3, true);
    if (round % 2 == 1) damage_json(random, line);
    const std::string path = round % 3 == 0 ? "a.b" : "a";
    const JsonVerdict verdict = reference_json_field(line, path);
    std::string expected = verdict.valid ? "skipped" : "malformed";
    ++kinds[verdict.text ? "text" : expected];
    if (verdict.text) expected = verdict.lines();
    ASSERT_EQ(field_of(line, path), expected) << line << " at " << path;
  }
  for (const char* kind : {"text", "skipped", "malformed"}) EXPECT_GT(kinds[kind], 200) << kind;
}

TEST(JsonField, DecodesEveryCodeAtEveryPlaceInAStride) {
  std::string line = R"({"text":")";
  for (unsigned code = 0; code <= 0xFFFF; ++code) {
    if (code >= 0xD800 && code <= 0xDFFF) continue;
    line += code % 3 == 0 ? fmt::format("\\u{:04x}", code) : fmt::format("\\u{:04X}", code);
    if (code % 7 == 0) line += code % 2 == 0 ? "u" : "\\n";
  }
  line += "\"}";
  EXPECT_TRUE(field_of(line) == reference_json_field(line, "text").lines());
}

TEST(JsonField, JudgesEveryByteWithinAnEscape) {
  for (int byte = 0x0E; byte <= 0xFF; ++byte) {
    for (std::size_t at = 1; at < 6; ++at) {
      std::string escape = "\\u20e9";
      escape[at] = static_cast<char>(byte);
      if (ascii_lower(escape[2]) == 'd') continue;
      const std::string line = R"({"text":"\t)" + std::string(40 + byte % 29, 'w') + escape + "\"}";
      const JsonVerdict verdict = reference_json_field(line, "text");
      ASSERT_EQ(field_of(line), verdict.valid ? verdict.lines() : "malformed") << line;
    }
  }
}

TEST(JsonField, TakesTheNumbersThatPythonWrites) {
  EXPECT_EQ(field_of(R"({"a":NaN,"b":[Infinity,-Infinity],"text":"x"})"), "x\n");
  for (const char* value : {"Na", "-NaN", "Inf", "-Inf", "+Infinity", "NaN1"}) {
    EXPECT_EQ(field_of(fmt::format(R"({{"a":{},"text":"x"}})", value)), "malformed") << value;
  }
  EXPECT_EQ(field_of(R"({"text":NaN})"), "malformed");
}

TEST(JsonField, SurrogatesPairUpOrBecomeTheReplacementCharacter) {
  EXPECT_EQ(field_of(R"({"text":"\ud83d\ude00"})"), "😀\n");
  EXPECT_EQ(field_of(R"({"text":"\ud83d"})"), "\uFFFD\n");
  EXPECT_EQ(field_of(R"({"text":"\ude00\ud83d\u0061"})"), "\uFFFD\uFFFDa\n");
  EXPECT_EQ(field_of(R"({"text":"\ud83d\uD83D\uDE00"})"), "\uFFFD😀\n");
  EXPECT_EQ(field_of(R"({"text":"\ud83d\ude0"})"), "malformed");
}

TEST(JsonField, TheLastOfEqualNamesCounts) {
  EXPECT_EQ(field_of(R"({"text":5,"te\u0078t":"a"})"), "a\n");
  EXPECT_EQ(field_of(R"({"text":"a","text":null})"), "skipped");
  EXPECT_EQ(field_of(R"({"m":{"u":"a"},"m":{"v":{"u":"b"}}})", "m.u"), "skipped");
}

TEST(JsonField, ABackslashKeepsADotInTheName) {
  const std::string record = R"({"log.level":"flat","log":{"level":"nested","a.":"dot"}})";
  EXPECT_EQ(field_of(record, "log.level"), "nested\n");
  EXPECT_EQ(field_of(record, R"(log\.level)"), "flat\n");
  EXPECT_EQ(field_of(record, R"(log.a\.)"), "dot\n");
}

TEST(JsonField, RefusesWhatIsNotOneObject) {
  for (const char* line : {"[]", "5", "\"text\"", "{}{}", "{} x", "{\"a\":nan}", "{\"a\":01}",
                           "{\"a\":1,}", "{\"a\":[1,]}", "{\"a\":[}", "{", "{\"text\":[\"a\"]}"}) {
    EXPECT_EQ(field_of(line), "malformed") << line;
  }
}

TEST(JsonField, BracketsMustMatchAtAnyDepth) {
  for (const std::size_t depth : {31, 32, 63, 64, 65, 50'000}) {
    const std::string open = repeated("[{\"text\":", depth).insert(0, "{\"a\":") + "1";
    const std::string close = repeated("}]", depth - 1);
    EXPECT_EQ(field_of(open + close + "}],\"text\":\"x\"}"), "x\n") << depth;
    EXPECT_EQ(field_of(open + close + "]},\"text\":\"x\"}"), "malformed") << depth;
    EXPECT_EQ(field_of(std::string(depth, '[').insert(0, "{\"\":")), "malformed") << depth;
  }
}

}  // namespace
}  // namespace gpumr::testing
