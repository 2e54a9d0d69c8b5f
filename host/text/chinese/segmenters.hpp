// The Chinese segmenters, with the built-in word list or the user's.
#pragma once

#include <optional>

#include "gpumr/host/text/chinese/word_list.hpp"
#include "gpumr/kernels/text/chinese/ik.hpp"
#include "gpumr/kernels/text/chinese/jieba.hpp"

namespace gpumr {

struct WordLists {
  std::optional<WordList> dict;         // replaces the built-in list
  std::optional<WordList> user_dict;    // adds to it
  std::optional<WordList> quantifiers;  // IK only
};

// Both throw Error, naming the list and the line, for a list that they cannot use.
IkSegmenter load_ik(const WordLists& lists);
JiebaSegmenter load_jieba(const WordLists& lists, bool hmm);

}  // namespace gpumr
