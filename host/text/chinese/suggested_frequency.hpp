// The frequency that jieba gives a user's word that has none.
#pragma once

#include <span>

#include "gpumr/host/text/chinese/dictionary.hpp"

namespace gpumr::chinese {

// Gives each entry without a frequency one just high enough to beat the way that the dictionary,
// with the entries before it, would cut the word. The dictionary's total must be above zero.
void suggest_frequencies(const JiebaDictionary& dictionary, std::span<WordEntry> entries);

}  // namespace gpumr::chinese
