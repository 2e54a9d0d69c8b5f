#include "gpumr/host/text/chinese/segmenters.hpp"

#include <cmath>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/text/chinese/dictionary.hpp"
#include "gpumr/host/text/chinese/suggested_frequency.hpp"
#include "gpumr/host/text/chinese/trie_builder.hpp"
#include "gpumr/host/text/unicode_tables.hpp"

namespace gpumr {

using chinese::WordEntry;

namespace {

std::vector<WordEntry> parse_main_list(const WordList& list) {
  std::vector<WordEntry> entries = chinese::parse_word_list(list);
  if (entries.empty()) throw Error(printable(list.name) + ": holds no words; put one on each line");
  return entries;
}

std::vector<std::uint8_t> ik_kinds() {
  constexpr std::u16string_view kNumerals =
      u"一二两三四五六七八九十零壹贰叁肆伍陆柒捌玖拾百千万亿佰仟萬億兆卅廿";
  std::vector<std::uint8_t> kinds(WordTrie::kUnits);
  for (char32_t code = 0; code < kinds.size(); ++code) kinds[code] = ik::kind_of(code);
  for (const char16_t numeral : kNumerals) kinds[numeral] |= ik::kNumeral;
  return kinds;
}

// A user's word with frequency 0 stays banned even if a later line gives it another.
WordTrie banned_words(const std::vector<WordEntry>& entries) {
  std::vector<chinese::TrieEntry> banned;
  for (const WordEntry& entry : entries) {
    if (entry.frequency == 0U) banned.push_back({entry.word, 1});
  }
  return banned.empty() ? WordTrie{} : chinese::with_entries({}, std::move(banned));
}

}  // namespace

IkSegmenter load_ik(const WordLists& lists) {
  const chinese::BuiltInData built_in = chinese::built_in_data();
  ik::Model model{built_in.ik_words, built_in.ik_units, ik_kinds()};
  if (lists.dict) model.words = chinese::with_ik_words({}, parse_main_list(*lists.dict));
  if (lists.user_dict)
    model.words = chinese::with_ik_words(model.words, chinese::parse_word_list(*lists.user_dict));
  if (lists.quantifiers)
    model.units = chinese::with_ik_words({}, chinese::parse_word_list(*lists.quantifiers));
  return {std::move(model)};
}

JiebaSegmenter load_jieba(const WordLists& lists, bool hmm) {
  const chinese::BuiltInData built_in = chinese::built_in_data();
  chinese::JiebaDictionary dictionary = built_in.jieba;
  if (lists.dict) {
    dictionary = chinese::with_jieba_words({}, parse_main_list(*lists.dict));
    if (dictionary.total == 0)
      throw Error(printable(lists.dict->name) + ": every frequency is 0; raise them or omit them");
  }
  jieba::Model model{.use_hmm = hmm};
  if (hmm) model.hmm = built_in.hmm;
  if (lists.user_dict) {
    std::vector<WordEntry> entries = chinese::parse_word_list(*lists.user_dict);
    chinese::suggest_frequencies(dictionary, entries);
    dictionary = chinese::with_jieba_words(dictionary, entries);
    model.banned = banned_words(entries);
  }

  const double log_total = std::log(static_cast<double>(dictionary.total));
  std::vector<double> weights;
  weights.reserve(dictionary.frequencies.size());
  for (const std::uint64_t frequency : dictionary.frequencies) {
    weights.push_back(frequency == 0 ? jieba::kNoEdge
                                     : std::log(static_cast<double>(frequency)) - log_total);
  }
  model.words = dictionary.words;
  model.weights = std::move(weights);
  model.unknown_weight = -log_total;
  return {std::move(model), unicode_tables()};
}

}  // namespace gpumr
