#include "gpumr/host/text/stop_list.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "gpumr/host/text/list_blanks.hpp"
#include "gpumr/host/text/unicode_tables.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/text/fold_case.hpp"

namespace gpumr {
namespace {

std::vector<char> folded(Text text) {
  FoldCase pass;
  pass.tables = unicode_tables();
  std::vector<char> bytes(text.size() * pass.output_per_byte());
  const std::string padded = text.str() + std::string(kPaddingBytes, '\0');
  Tally unused;
  bytes.resize(pass.run<ByteScan>({padded.data(), text.size()}, nullptr, bytes.data(), unused) -
               bytes.data());
  return bytes;
}

template <class IsBlank>
Text trimmed(Text word, const IsBlank& is_blank) {
  std::size_t begin = word.size();
  std::size_t end = 0;
  for (std::size_t at = 0; at < word.size();) {
    const Utf8Char next = decode_utf8(word, at);
    if (!is_blank(next.code)) {
      begin = std::min(begin, at);
      end = at + next.bytes;
    }
    at += next.bytes;
  }
  return word.substr(0, end).substr(begin);
}

std::vector<Text> words_of(Text list, bool trim) {
  std::vector<Text> words;
  for (const char* line = list.begin(); line < list.end();) {
    const char* const end = std::find_if(line, list.end(), is_line_end);
    Text word(line, end - line);
    line = end + 1;
    if (trim) {
      word = trimmed(word, [](char32_t code) { return code <= ' ' && is_space(code); });
      // Other blanks can be part of a token, or all of it, so the word counts both ways.
      const Text bare = trimmed(word, is_list_blank);
      if (!bare.empty() && bare.size() < word.size()) words.push_back(bare);
    }
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

}  // namespace

TextSet make_stop_list(std::string_view text, StopListRules rules) {
  std::vector<char> bytes = rules.fold ? folded(text) : std::vector(text.begin(), text.end());
  if (rules.lower_ascii) std::ranges::transform(bytes, bytes.begin(), ascii_lower);
  return TextSet(words_of(Text(bytes.data(), bytes.size()), rules.trim));
}

}  // namespace gpumr
