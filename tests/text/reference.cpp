#include "gpumr/tests/text/reference.hpp"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

namespace gpumr::testing {
namespace {

using Strings = std::vector<std::string>;

Strings pieces_of(const std::string& text, const std::string& separators, bool keep_empty) {
  Strings pieces(1);
  for (const char c : text) {
    if (separators.find(c) == std::string::npos) {
      pieces.back() += c;
    } else {
      pieces.emplace_back();
    }
  }
  if (!keep_empty) std::erase(pieces, "");
  return pieces;
}

Strings lines_of(std::string text) {
  for (std::size_t at = 0; (at = text.find("\r\n", at)) != std::string::npos; ++at)
    text.erase(at, 1);
  Strings lines = pieces_of(text, "\r\n", true);
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

std::string joined_by_spaces(Strings::const_iterator first, Strings::const_iterator last) {
  std::string text = *first;
  while (++first != last) text.append(" ").append(*first);
  return text;
}

// Moves `at` past a character. The code is negative if it is invalid.
UChar32 next_code(const std::string& text, std::int32_t& at) {
  const auto size = static_cast<std::int32_t>(text.size());
  UChar32 code = 0;
  U8_NEXT(text.data(), at, size, code);  // NOLINT(bugprone-inc-dec-in-conditions)
  return code;
}

// Each invalid byte is one character, with a negative code.
std::vector<std::pair<UChar32, std::string>> characters_of(const std::string& text) {
  std::vector<std::pair<UChar32, std::string>> characters;
  const auto size = static_cast<std::int32_t>(text.size());
  for (std::int32_t at = 0; at < size;) {
    const std::int32_t start = at;
    const UChar32 code = next_code(text, at);
    if (code < 0) at = start + 1;
    characters.emplace_back(code, text.substr(start, at - start));
  }
  return characters;
}

Strings texts_in(const std::string& line, const KeyOptions& options) {
  if (!options.json_field.empty()) {
    const auto text = reference_json_field(line, options.json_field).text;
    if (!text) return {};
    return text->empty() ? Strings{""} : lines_of(*text);
  }
  if (options.tokenizer == Tokenizer::unicode && icu_valid_bytes(line) < line.size()) return {};
  return {line};
}

Strings tokens_of(std::string line, const KeyOptions& options) {
  if (!options.fields.empty()) {
    const bool awk = options.delimiter.empty();
    const Strings fields = pieces_of(line, awk ? " \t" : options.delimiter, !awk);
    Strings picked;
    for (const std::string& number : pieces_of(options.fields, ",", true)) {
      if (std::stoul(number) > fields.size()) return {};
      picked.push_back(fields[std::stoul(number) - 1]);
    }
    line = joined_by_spaces(picked.begin(), picked.end());
    if (options.tokenizer == Tokenizer::unnamed) return {line};
  }
  switch (options.tokenizer) {
    case Tokenizer::unnamed:
    case Tokenizer::whitespace: return pieces_of(line, " \t\f", false);
    case Tokenizer::space: return pieces_of(line, " ", true);
    case Tokenizer::unicode: return icu_words(line);
    default: return {line};
  }
}

}  // namespace

Strings icu_words(const std::string& line) {
  static const std::unique_ptr<icu::BreakIterator> breaks = [] {
    UErrorCode status = U_ZERO_ERROR;
    return std::unique_ptr<icu::BreakIterator>(
        icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  }();
  const icu::UnicodeString text = icu::UnicodeString::fromUTF8(line);
  breaks->setText(text);
  Strings words;
  for (int begin = breaks->first(), end = 0; (end = breaks->next()) >= 0; begin = end) {
    bool is_word = false;
    for (int at = begin; at < end; ++at) {
      is_word |= (U_GET_GC_MASK(text.char32At(at)) & (U_GC_L_MASK | U_GC_N_MASK)) != 0;
    }
    if (is_word) text.tempSubStringBetween(begin, end).toUTF8String(words.emplace_back());
  }
  return words;
}

std::string icu_fold(const std::string& token) {
  std::string folded;
  for (const auto& [code, bytes] : characters_of(token)) {
    if (code < 0) {
      folded += bytes;
    } else {
      icu::UnicodeString(code).foldCase().toUTF8String(folded);
    }
  }
  return folded;
}

std::size_t icu_valid_bytes(const std::string& text) {
  const auto size = static_cast<std::int32_t>(text.size());
  for (std::int32_t at = 0; at < size;) {
    const std::int32_t start = at;
    if (next_code(text, at) < 0) return start;
  }
  return size;
}

JsonVerdict reference_json_field(const std::string& line, const std::string& path) {
  const auto record = nlohmann::json::parse(line, nullptr, false);
  if (!record.is_object()) return {};
  const nlohmann::json* value = &record;
  for (const std::string& name : pieces_of(path, ".", true)) {
    if (!value->contains(name)) return {true};
    value = &value->at(name);
  }
  if (value->is_string()) return {true, value->get<std::string>()};
  return {value->is_null()};
}

KeyCounts reference_counts(const Strings& files, const KeyJob& job) {
  const KeyOptions& options = job.options;
  const auto fold = [&](const std::string& text) {
    return options.ignore_case ? icu_fold(text) : text;
  };
  const Strings stopwords = pieces_of(fold(job.stopwords), "\r\n", false);
  KeyCounts counts;
  const auto count_line = [&](const std::string& line) {
    Strings kept;
    for (const std::string& original : tokens_of(line, options)) {
      const std::string token = fold(original);
      if (std::ssize(characters_of(token)) < options.min_length) continue;
      if (std::ranges::count(stopwords, token) > 0) continue;
      kept.push_back(token);
      if (std::ssize(kept) < options.ngram) continue;
      ++counts[joined_by_spaces(kept.end() - options.ngram, kept.end())];
    }
  };
  for (const std::string& file : files) {
    for (const std::string& line : lines_of(file)) {
      std::ranges::for_each(texts_in(line, options), count_line);
    }
  }
  return counts;
}

}  // namespace gpumr::testing
