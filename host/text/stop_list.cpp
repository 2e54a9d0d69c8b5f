#include "gpumr/host/text/stop_list.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "gpumr/host/text/unicode_tables.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/text/fold_case.hpp"

namespace gpumr {
namespace {

// Most tokens are not stop words, and a sparse table tells so at the first slot.
constexpr std::size_t kSlotsPerWord = 2;
constexpr std::size_t kFewestSlots = 2048;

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

WordSet make_stop_list(std::string_view text, StopListRules rules) {
  std::vector<char> bytes = rules.fold ? folded(text) : std::vector(text.begin(), text.end());
  const std::size_t size = bytes.size();
  bytes.resize(size + kPaddingBytes);
  const std::vector<Text> words = words_of(Text(bytes.data(), size), rules.trim);

  std::vector<WordSet::Slot> slots(
      std::bit_ceil(std::max(kFewestSlots, words.size() * kSlotsPerWord)));
  std::size_t longest = 0;
  for (const Text word : words) {
    slots[WordSet::find(slots.data(), slots.size(), bytes.data(), word)] = {
        .head = WordSet::head_of(word),
        .offset = static_cast<std::uint32_t>(word.data() - bytes.data()),
        .size = static_cast<std::uint32_t>(word.size())};
    longest = std::max(longest, word.size());
  }
  return {std::move(slots), std::move(bytes), longest};
}

}  // namespace gpumr
