// jieba's hidden Markov model, which cuts Han text that the word list does not know.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/side_array.hpp"
#include "gpumr/kernels/text/chinese/characters.hpp"
#include "gpumr/kernels/text/chinese/word_trie.hpp"

namespace gpumr::jieba {

inline constexpr char32_t kFirstHan = 0x4E00;
inline constexpr char32_t kLastHan = 0x9FD5;

// One character of a block.
struct Cell {
  union {
    TrieNode pair;  // this character after the previous one, until the route passes
    double best;    // then the score of the best route from here
  };
  std::uint32_t end;  // the offset in the block just past this character
  std::uint16_t label;
  std::uint8_t step;  // the length of the route's edge from here, until the model reuses it
  std::uint8_t lead;  // the first byte
};

// A log probability for each place that a character can have in a word.
struct States {
  double begin;
  double middle;
  double end;
  double single;
};

struct Hmm {
  States start{};
  // By the state left.
  States from_begin{}, from_middle{}, from_end{}, from_single{};
  SideArray<States> emissions;  // by character, from kFirstHan

  // Sets each cell's `step` to 1 if a word ends with it, else 0. Scores tie often, so the order of
  // the sums and the winner of each tie are part of the result.
  GPUMR_HD void mark_word_ends(const char* text, Cell* cells, std::uint32_t count) const {
    constexpr unsigned kBegin = 0, kMiddle = 1, kEnd = 2, kSingle = 3;
    const States& first = emission(text);
    States score{start.begin + first.begin, start.middle + first.middle, start.end + first.end,
                 start.single + first.single};
    for (std::uint32_t at = 1; at < count; ++at) {
      const States& emit = emission(text + std::size_t{at} * chinese::kCjkBytes);
      unsigned later_won = 0;
      const auto choose = [&later_won](unsigned state, double earlier, double later) {
        later_won |= static_cast<unsigned>(later >= earlier) << state;
        return earlier > later ? earlier : later;
      };
      score = {choose(kBegin, score.end + from_end.begin + emit.begin,
                      score.single + from_single.begin + emit.begin),
               choose(kMiddle, score.begin + from_begin.middle + emit.middle,
                      score.middle + from_middle.middle + emit.middle),
               choose(kEnd, score.begin + from_begin.end + emit.end,
                      score.middle + from_middle.end + emit.end),
               choose(kSingle, score.end + from_end.single + emit.single,
                      score.single + from_single.single + emit.single)};
      cells[at].step = later_won;
    }
    unsigned state = score.single >= score.end ? kSingle : kEnd;
    for (std::uint32_t at = count; at-- > 0;) {
      const unsigned later_won = cells[at].step >> state & 1;
      cells[at].step = state >= kEnd;
      // Begin and single follow end or single. The others follow begin or middle.
      state = (state == kBegin || state == kSingle ? kEnd : kBegin) + later_won;
    }
  }

 private:
  GPUMR_HD const States& emission(const char* character) const {
    return emissions[chinese::decode_cjk(character) - kFirstHan];
  }
};

}  // namespace gpumr::jieba
