#include "gpumr/host/text/chinese/suggested_frequency.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "gpumr/kernels/text/chinese/jieba.hpp"

namespace gpumr::chinese {
namespace {

using Word = std::u16string_view;

// Every word added changes the total, and so every weight. That is why this cuts words itself
// instead of building a segmenter for each.
class GrowingDictionary {
 public:
  explicit GrowingDictionary(const JiebaDictionary& base) : base_(base), total_(base.total) {}

  // Keeps a view of the word.
  void add(Word word, std::uint64_t frequency) {
    added_[word] = frequency;
    total_ += frequency;
    for (word.remove_suffix(1); !word.empty() && !find(word); word.remove_suffix(1))
      added_[word] = 0;
  }

  std::uint64_t suggest(Word word) const {
    const auto total = static_cast<double>(total_);
    double share = 1;
    for (const Word token : cut(word))
      share *= static_cast<double>(find(token).value_or(1)) / total;
    return std::max(static_cast<std::uint64_t>(share * total) + 1, find(word).value_or(1));
  }

 private:
  // As in jieba, a mere prefix of a word is there, with frequency 0.
  std::optional<std::uint64_t> find(Word word) const {
    if (const auto found = added_.find(word); found != added_.end()) return found->second;
    const TrieView trie = base_.words.view();
    TrieNode node = trie.root;
    for (const char16_t unit : word) node = trie.child(node, trie.labels[unit]);
    return node ? std::optional(base_.frequencies[node.value()]) : std::nullopt;
  }

  // Without the HMM.
  std::vector<Word> cut(Word text) const {
    std::vector<Word> tokens;
    while (!text.empty()) {
      std::size_t size =
          std::ranges::find_if(text, [](char32_t c) { return !jieba::in_block(c); }) - text.begin();
      if (size > 0) {
        cut_block(text.substr(0, size), tokens);
      } else {
        size = within(text[0], 0xD800, 0xDBFF) ? 2 : 1;
        tokens.push_back(text.substr(0, size));
      }
      text.remove_prefix(size);
    }
    return tokens;
  }

  void cut_block(Word block, std::vector<Word>& tokens) const {
    const double log_total = std::log(static_cast<double>(total_));
    std::array<double, kMaxWordCharacters + 1> best{};
    std::array<std::size_t, kMaxWordCharacters + 1> steps{};
    for (std::size_t at = block.size(); at-- > 0;) {
      for (std::size_t step = 1; at + step <= block.size(); ++step) {
        const std::optional<std::uint64_t> frequency = find(block.substr(at, step));
        if (!frequency) break;
        if (*frequency == 0) continue;
        const double score =
            std::log(static_cast<double>(*frequency)) - log_total + best[at + step];
        if (steps[at] != 0 && score < best[at]) continue;
        best[at] = score;
        steps[at] = step;
      }
      if (steps[at] != 0) continue;
      best[at] = best[at + 1] - log_total;
      steps[at] = 1;
    }
    const auto joins = [&](std::size_t at) { return steps[at] == 1 && is_alphanumeric(block[at]); };
    for (std::size_t at = 0; at < block.size();) {
      std::size_t end = at + steps[at];
      while (joins(at) && joins(end)) ++end;
      tokens.push_back(block.substr(at, end - at));
      at = end;
    }
  }

  const JiebaDictionary& base_;
  std::uint64_t total_;
  std::unordered_map<Word, std::uint64_t> added_;
};

}  // namespace

void suggest_frequencies(const JiebaDictionary& dictionary, std::span<WordEntry> entries) {
  GrowingDictionary growing(dictionary);
  for (WordEntry& entry : entries) {
    if (!entry.frequency) entry.frequency = growing.suggest(entry.word);
    growing.add(entry.word, *entry.frequency);
  }
}

}  // namespace gpumr::chinese
