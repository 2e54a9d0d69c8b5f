// The spans that IKAnalyzer may choose as tokens: words, runs of one kind, and units of measure.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text/chinese/ik_characters.hpp"
#include "gpumr/kernels/text/chinese/word_trie.hpp"

namespace gpumr::ik {

// The number of bits up to the highest one set, in `bits` that are not zero.
GPUMR_HD GPUMR_INLINE std::uint32_t bit_length(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(bits));
#else
  return 64 - __builtin_clzll(bits);
#endif
}

struct Character {
  char utf8[chinese::kCjkBytes];  // regularised: one byte unless it is CJK
  std::uint8_t kind;
};

// One character, and the lengths of the candidates that start with it.
struct Cell {
  static constexpr std::uint32_t kLongRun = 255;  // or longer

  union {
    TrieNode pair;        // this character after the previous one, until words are found
    std::uint64_t words;  // then a bit for each word or unit, the lowest for length 1
  };
  Character character;
  std::uint16_t label;
  std::uint8_t run;    // letters, a number or numerals
  std::uint8_t mixed;  // letters, digits and joiners

  GPUMR_HD bool is(std::uint8_t kinds) const { return (character.kind & kinds) != 0; }
  GPUMR_HD std::uint32_t longest_run() const { return run > mixed ? run : mixed; }
  // Zero if there is no candidate.
  GPUMR_HD std::uint32_t longest() const {
    const std::uint32_t word = bit_length(words | 1) - static_cast<std::uint32_t>(words == 0);
    return word > longest_run() ? word : longest_run();
  }
  GPUMR_HD std::uint64_t words_within(std::uint32_t length) const {
    return length < 64 ? words & ((std::uint64_t{1} << length) - 1) : words;
  }
};

// What decides whether a token joins the one before it.
enum class Type : std::uint8_t { kOther, kNumber, kNumerals, kUnit };

struct Model {
  WordTrie words;
  WordTrie units;
  SideArray<std::uint8_t> kinds;  // by UTF-16 unit

  GPUMR_HD GPUMR_INLINE std::uint8_t kind(char32_t code) const {
    return code < WordTrie::kUnits ? kinds[code] : 0;
  }
};

// A stretch of text that no candidate leaves or enters.
class Fragment {
 public:
  // Moves `at` past the fragment that starts there, and finds its candidates.
  GPUMR_HD GPUMR_INLINE Fragment(const Model& model, const char*& at, const char* end, Cell* cells)
      : model_(model), cells_(cells) {
    const std::uint8_t kinds = read(at, end);
    ends_piece_ = at == end || *at == ' ' || is_line_end(*at);
    find_words();
    if ((kinds & (kAlphanumeric | kNumeral)) != 0) find_runs_and_units();
  }

  GPUMR_HD Cell* cells() const { return cells_; }
  GPUMR_HD std::uint32_t size() const { return size_; }

  // Unlike the lengths in a cell, this has no ceiling.
  GPUMR_HD std::uint32_t longest_run(std::uint32_t at) const {
    const std::uint32_t run = cells_[at].run != 0 ? run_length(at) : 0;
    const std::uint32_t mixed = cells_[at].mixed != 0 ? mixed_length(at) : 0;
    return run > mixed ? run : mixed;
  }

  // A span keeps the first type that IK gives it. IK sees a word or a unit at its last character,
  // and a run one character later, unless the run ends the piece.
  GPUMR_HD GPUMR_INLINE Type type(std::uint32_t at, std::uint32_t length) const {
    const Cell& cell = cells_[at];
    if (!cell.is(kDigit | kNumeral | kStartsUnit)) return Type::kOther;
    const bool is_word = cell.words_within(length) != cell.words_within(length - 1);
    const bool is_run = cell.run != 0 && run_length(at) == length;
    if (is_run && (!is_word || (ends_piece_ && at + length == size_)))
      return cell.is(kDigit) ? Type::kNumber : Type::kNumerals;
    return is_word && cell.is(kStartsUnit) && is_unit(at, length) ? Type::kUnit : Type::kOther;
  }

 private:
  // Returns all the kinds that it met.
  GPUMR_HD GPUMR_INLINE std::uint8_t read(const char*& from, const char* end) {
    const TrieView trie = model_.words.view();
    PairFinder pairs;
    std::uint8_t met = 0;
    std::uint8_t wanted = kAlphanumeric | kCjk;
    const char* at = from;
    Cell* cell = cells_;
    for (; at < end; ++cell) {
      const Utf8Char next = decode_valid_utf8(at);
      const std::uint8_t kind = model_.kind(next.code);
      if ((kind & wanted) == 0) break;
      std::uint16_t label = 0;
      if ((kind & kCjk) != 0) {
        label = trie.labels[next.code];
        cell->character = load<Character>(at);
        wanted = kinds_after(kCjk);
      } else {
        const char32_t code = regularised(next.code);
        if ((kind & kAlphanumeric) != 0) label = trie.labels[code];
        cell->character.utf8[0] = static_cast<char>(code);
        wanted = kinds_after(kind);
      }
      cell->character.kind = kind;
      cell->pair = pairs.next(trie, label);
      cell->label = label;
      cell->run = cell->mixed = 0;
      met |= kind;
      at += next.bytes;
    }
    size_ = cell - cells_;
    from = at;
    return met;
  }

  GPUMR_HD GPUMR_INLINE void find_words() {
    const TrieView trie = model_.words.view();
    // What the next two cells hold, so that nothing past the last is read.
    TrieNode pair{};
    std::uint16_t second = 0, third = 0;
    for (std::uint32_t at = size_; at-- > 0;) {
      Cell& cell = cells_[at];
      std::uint64_t words = trie.child(trie.root, cell.label).value() | pair.value() << 1;
      std::uint32_t last = at + 2;
      for (TrieNode node = trie.child(pair, third); node;) {
        words |= std::uint64_t{node.value()} << (last - at);
        if (++last == size_) break;
        node = trie.child(node, cells_[last].label);
      }
      pair = cell.pair;
      third = second;
      second = cell.label;
      cell.words = words;
    }
  }

  // IK looks for a unit at a numeral, after a number or numerals, and inside a possible unit.
  GPUMR_HD GPUMR_INLINE void find_runs_and_units() {
    const auto capped = [](std::uint32_t length) {
      return length < Cell::kLongRun ? length : Cell::kLongRun;
    };
    std::uint32_t run_start = 0, run_end = 0, mixed_end = 0, unit_reach = 0;
    for (std::uint32_t at = 0; at < size_; ++at) {
      Cell& cell = cells_[at];
      if (!cell.is(kAlphanumeric | kNumeral) && at > run_end && at >= unit_reach) continue;
      if (cell.is(kHan)) {
        const bool armed = cell.is(kNumeral) ? !ends_piece_ || at + 1 < size_
                                             : at == run_end && ends_with_amount(run_start, at);
        if (armed || at < unit_reach) {
          const std::uint32_t reach = add_units(at);
          if (reach > unit_reach) unit_reach = reach;
        }
      }
      if (at >= run_end && cell.is(kAlphanumeric | kNumeral)) {
        run_start = at;
        run_end = at + run_length(at);
        cell.run = capped(run_end - at);
      }
      if (at >= mixed_end && cell.is(kAlphanumeric)) {
        mixed_end = at + mixed_length(at);
        cell.mixed = capped(mixed_end - at);
      }
    }
  }

  // Whether this run is a number or numerals, and the last candidate that IK has seen by its end.
  GPUMR_HD bool ends_with_amount(std::uint32_t start, std::uint32_t end) const {
    if (!cells_[start].is(kDigit | kNumeral)) return false;
    for (std::uint32_t at = start; at < end; ++at) {
      if (cells_[at].words_within(end - at) != 0 || (at > start && cells_[at].mixed != 0))
        return false;
    }
    return true;
  }

  // Returns the end of the places where a unit from `start` could go on.
  GPUMR_HD std::uint32_t add_units(std::uint32_t start) {
    TrieNode node = model_.units.root;
    std::uint32_t at = start;
    for (; at < size_ && cells_[at].is(kHan); ++at) {
      node = unit_child(node, at);
      if (node.value() != 0) {
        cells_[start].words |= std::uint64_t{1} << (at - start);
        cells_[start].character.kind |= kStartsUnit;
      }
      if (node.base() == 0) break;
    }
    return at + 1;
  }

  GPUMR_HD bool is_unit(std::uint32_t start, std::uint32_t length) const {
    TrieNode node = model_.units.root;
    for (std::uint32_t at = start; at < start + length; ++at) {
      if (!cells_[at].is(kHan)) return false;
      node = unit_child(node, at);
    }
    return node.value() != 0;
  }

  GPUMR_HD TrieNode unit_child(TrieNode node, std::uint32_t at) const {
    const TrieView trie = model_.units.view();
    return trie.child(node, trie.labels[chinese::decode_cjk(cells_[at].character.utf8)]);
  }

  GPUMR_HD std::uint32_t run_length(std::uint32_t start) const {
    const Cell& first = cells_[start];
    if (!first.is(kDigit)) return span(start, first.character.kind & (kLetter | kNumeral));
    std::uint32_t length = span(start, kDigit | kSeparator);
    while (!cells_[start + length - 1].is(kDigit)) --length;
    return length;
  }
  GPUMR_HD std::uint32_t mixed_length(std::uint32_t start) const {
    return span(start, kAlphanumeric | kJoiner);
  }
  GPUMR_HD std::uint32_t span(std::uint32_t start, std::uint8_t kinds) const {
    std::uint32_t end = start + 1;
    while (end < size_ && cells_[end].is(kinds)) ++end;
    return end - start;
  }

  const Model& model_;
  Cell* cells_;
  std::uint32_t size_ = 0;
  bool ends_piece_ = false;  // a space or a line end follows
};

}  // namespace gpumr::ik
