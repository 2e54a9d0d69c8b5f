#include "gpumr/host/text/stop_list.hpp"

#include <algorithm>
#include <vector>

#include "gpumr/host/text/unicode_tables.hpp"
#include "gpumr/kernels/text/fold_case.hpp"

namespace gpumr {
namespace {

std::vector<char> folded(Text text) {
  FoldCase pass;
  pass.tables = unicode_tables();
  std::vector<char> bytes(text.size() * pass.output_per_byte());
  Tally unused;
  bytes.resize(pass.run<ByteScan>(text, nullptr, bytes.data(), unused) - bytes.data());
  return bytes;
}

std::vector<Text> words_of(Text list, bool trim) {
  std::vector<Text> words;
  for (const char* line = list.begin(); line < list.end();) {
    const char* end = std::find_if(line, list.end(), is_line_end);
    const char* const next = end + 1;
    while (trim && line < end && is_space(*line)) ++line;
    while (trim && line < end && is_space(end[-1])) --end;
    if (line < end) words.emplace_back(line, end - line);
    line = next;
  }
  return words;
}

}  // namespace

TextSet make_stop_list(std::string_view text, StopListRules rules) {
  const std::vector<char> bytes = rules.fold ? folded(text) : std::vector(text.begin(), text.end());
  return TextSet(words_of(Text(bytes.data(), bytes.size()), rules.trim));
}

}  // namespace gpumr
