#include "gpumr/host/cpu/scanner.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/text/token_text.hpp"

namespace gpumr {
namespace {

using Strings = std::vector<std::string>;

Strings scan(RecordFinder& finder, const std::string& text) {
  const std::string padded = text + std::string(kPaddingBytes / 2, 'x') + std::string(64, '\n');
  Strings found;
  finder.find({.text = {padded.data(), text.size()}}, [&](const Spans& spans) {
    for (std::size_t at = 0; at < spans.size; ++at) found.push_back(spans[at].str());
  });
  return found;
}

Strings split_byte_by_byte(Records records, const std::string& text) {
  const std::string_view delimiters = records == Records::words ? " \t\n\r\f" : "\n\r";
  Strings found;
  std::string record;
  char last = 0;
  for (const char c : text) {
    if (delimiters.find(c) == std::string_view::npos) {
      record += c;
    } else if (records == Records::words ? !record.empty() : last != '\r' || c != '\n') {
      found.push_back(std::exchange(record, {}));
    }
    last = c;
  }
  return found;
}

TEST(Scanner, AgreesWithAScalarLoopAtEveryDensity) {
  constexpr std::string_view kDelimiters = " \t\n\r\f\r\n";
  std::mt19937 random(1);
  for (int round = 0; round < 120; ++round) {
    std::string text(random() % 10'000, '\0');
    const unsigned gap = 1U << round % 12;
    for (char& c : text) {
      c = random() % gap == 0 ? kDelimiters[random() % 7] : static_cast<char>(random() % 256);
    }
    text += '\n';
    for (const Records records : {Records::words, Records::lines}) {
      ASSERT_EQ(scan(*make_scanner(records), text), split_byte_by_byte(records, text)) << round;
    }
  }
}

TEST(Scanner, FindsTokensOfEveryLengthAmongLineEnds) {
  std::mt19937 random(2);
  for (int round = 0; round < 120; ++round) {
    Strings tokens;
    std::string text;
    while (text.size() < 20'000) {
      if (random() % 4 == 0) {
        text += kLineEnd;
      } else {
        text += tokens.emplace_back(random() % (1U << round % 15), 'a' + random() % 26) + kTokenEnd;
      }
    }
    ASSERT_EQ(scan(*make_token_scanner(), text), tokens) << round;
  }
}

}  // namespace
}  // namespace gpumr
