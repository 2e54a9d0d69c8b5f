// jieba's default mode: the likeliest route through the words of each block of text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "gpumr/kernels/text/chinese/characters.hpp"
#include "gpumr/kernels/text/chinese/jieba_hmm.hpp"
#include "gpumr/kernels/text/chinese/trie_prefetcher.hpp"
#include "gpumr/kernels/text/chinese/word_trie.hpp"
#include "gpumr/kernels/text/token_text.hpp"
#include "gpumr/kernels/text/unicode_tables.hpp"

namespace gpumr::jieba {

inline constexpr double kNoEdge = -std::numeric_limits<double>::infinity();

// Whether the character can be part of a block. Any other is a token by itself.
GPUMR_HD GPUMR_INLINE constexpr bool in_block(char32_t code) {
  if (code >= 0x80) return chinese::within(code, kFirstHan, kLastHan);
  constexpr std::uint64_t kDigitsAndMarks = 0x03FF'6868'0000'0000;  // 0-9 # % & + - .
  constexpr std::uint64_t kLettersAndLowLine = 0x07FF'FFFE'87FF'FFFE;
  return ((code < 64 ? kDigitsAndMarks : kLettersAndLowLine) >> (code & 63) & 1) != 0;
}

struct Model {
  WordTrie words;
  // By a word's value, ln(frequency) - ln(total). The first is kNoEdge.
  SideArray<double> weights;
  double unknown_weight = 0;  // of a character that starts no word
  bool use_hmm = true;
  Hmm hmm;
  WordTrie banned;  // words that the HMM may not form; often without nodes
};

// Cuts one block after another into token text.
class BlockCutter {
 public:
  GPUMR_HD BlockCutter(const Model& model, void* scratch, const char* out_limit)
      : model_(model), cells_(static_cast<Cell*>(scratch)), out_limit_(out_limit) {}

  // Moves `at` past the block that starts there. Returns the end of what it wrote.
  GPUMR_HD GPUMR_INLINE char* cut(const char*& at, const char* end, char* out) {
    block_ = token_ = at;
    out_ = out;
    if (read(end)) {
      find_route();
      follow_route();
    } else {
      cut_singles(0, count_);
    }
    at = block_ + cells_[count_ - 1].end;
    return out_;
  }

 private:
  // Returns whether any word of two characters or more may be there.
  GPUMR_HD GPUMR_INLINE bool read(const char* end) {
    const TrieView trie = model_.words.view();
    PairFinder pairs;
    std::uint64_t any_pair = 0;
    Cell* cell = cells_;
    for (const char* at = block_; at < end; ++cell) {
      const Utf8Char character = decode_valid_utf8(at);
      if (!in_block(character.code)) break;
      const std::uint16_t label = trie.labels[character.code];
      const TrieNode pair = pairs.next(trie, label);
      any_pair |= pair.bits;
      cell->pair = pair;
      cell->label = label;
      cell->lead = *at;
      at += character.bytes;
      cell->end = at - block_;
    }
    count_ = cell - cells_;
    return any_pair != 0;
  }

  // From the right. A tie takes the longer edge.
  GPUMR_HD GPUMR_INLINE void find_route() {
    const TrieView trie = model_.words.view();
    const double* weights = model_.weights.data();
    // What the next two cells hold, so that nothing past the last is read.
    TrieNode pair{};
    std::uint16_t second = 0, third = 0;
    double after_one = 0, after_two = 0;
    for (std::uint32_t at = count_; at-- > 0;) {
      Cell& cell = cells_[at];
      const double one = weights[trie.child(trie.root, cell.label).value()] + after_one;
      const double two = weights[pair.value()] + after_two;
      double best = one > two ? one : two;
      std::uint32_t step = 1 + static_cast<std::uint32_t>(two >= one);
      std::uint32_t end = at + 3;
      for (TrieNode node = trie.child(pair, third); node; ++end) {
        const bool last = end == count_;
        const double score = weights[node.value()] + (last ? 0 : cells_[end].best);
        step = score >= best ? end - at : step;
        best = best > score ? best : score;
        if (last) break;
        node = trie.child(node, cells_[end].label);
      }
      if (best == kNoEdge) {
        best = model_.unknown_weight + after_one;
        step = 1;
      }
      pair = cell.pair;
      third = second;
      second = cell.label;
      after_two = after_one;
      after_one = best;
      cell.best = best;
      cell.step = step;
    }
  }

  GPUMR_HD GPUMR_INLINE void follow_route() {
    for (std::uint32_t at = 0; at < count_;) {
      const std::uint32_t first = at;
      const std::uint32_t step = cells_[at].step;
      at += step;
      const std::uint32_t next_step = cells_[at < count_ ? at : first].step + (at >= count_);
      if (step + next_step > 2) {
        end_token(at);
        continue;
      }
      while (at < count_ && cells_[at].step == 1) ++at;
      cut_singles(first, at);
    }
  }

  // Characters that the route takes one at a time.
  GPUMR_HD GPUMR_INLINE void cut_singles(std::uint32_t at, std::uint32_t end) {
    if (!model_.use_hmm) {
      while (at < end) {
        const std::uint32_t past =
            skip(at, end, [](auto c) { return chinese::is_alphanumeric(c); });
        end_token(at = past > at ? past : at + 1);
      }
    } else if (end - at == 1 || is_word(at, end)) {
      while (at < end) end_token(++at);
    } else {
      while (at < end) at = cells_[at].lead < 0x80 ? cut_ascii(at, end) : cut_han(at, end);
    }
  }

  // One token such as "v1.5%", or one mark.
  GPUMR_HD GPUMR_INLINE std::uint32_t cut_ascii(std::uint32_t first, std::uint32_t end) {
    std::uint32_t at = skip(first, end, [](auto c) { return chinese::is_alphanumeric(c); });
    if (at == first) {
      ++token_;
      return at + 1;
    }
    if (at < end && cells_[at].lead == '.') {
      const std::uint32_t past = skip(at + 1, end, [](auto c) { return chinese::is_digit(c); });
      if (past > at + 1) at = past;
    }
    if (at < end && cells_[at].lead == '%') ++at;
    end_token(at);
    return at;
  }

  GPUMR_HD GPUMR_INLINE std::uint32_t cut_han(std::uint32_t first, std::uint32_t end) {
    end = skip(first, end, [](auto lead) { return lead >= 0x80; });
    model_.hmm.mark_word_ends(token_, cells_ + first, end - first);
    if (!model_.banned.nodes.empty())
      split_banned(model_.banned, token_, cells_ + first, end - first);
    for (std::uint32_t at = first; at < end; ++at) {
      memcpy(out_, token_, chinese::kCjkBytes);
      out_[chinese::kCjkBytes] = kTokenEnd;
      out_ += chinese::kCjkBytes + cells_[at].step;
      token_ += chinese::kCjkBytes;
    }
    return end;
  }

  GPUMR_HD static void split_banned(const WordTrie& banned, const char* text, Cell* cells,
                                    std::uint32_t count) {
    const TrieView trie = banned.view();
    TrieNode node = trie.root;
    for (std::uint32_t at = 0, word = 0; at < count; ++at, text += chinese::kCjkBytes) {
      node = trie.child(node, trie.labels[chinese::decode_cjk(text)]);
      if (cells[at].step == 0) continue;
      for (; node.value() != 0 && word < at; ++word) cells[word].step = 1;
      word = at + 1;
      node = trie.root;
    }
  }

  GPUMR_HD GPUMR_INLINE bool is_word(std::uint32_t at, std::uint32_t end) const {
    const TrieView trie = model_.words.view();
    TrieNode node = trie.root;
    for (; node && at < end; ++at) node = trie.child(node, cells_[at].label);
    return node.value() != 0;
  }

  template <class Test>
  GPUMR_HD GPUMR_INLINE std::uint32_t skip(std::uint32_t at, std::uint32_t end, Test test) const {
    while (at < end && test(cells_[at].lead)) ++at;
    return at;
  }

  // Writes the text from the previous token up to the cell `end`, unless it is all marks.
  GPUMR_HD GPUMR_INLINE void end_token(std::uint32_t end) {
    const char* from = token_;
    token_ = block_ + cells_[end - 1].end;
    for (const char* at = from; (*at & 0x80) == 0 && !chinese::is_alphanumeric(*at);) {
      if (++at == token_) return;
    }
    const std::ptrdiff_t bytes = token_ - from;
    if (bytes <= kWideCopyBytes && out_limit_ - out_ >= kWideCopyBytes) {
      memcpy(out_, from, kWideCopyBytes);
    } else {
      memcpy(out_, from, bytes);
    }
    out_ += bytes;
    *out_++ = kTokenEnd;
  }

  // A GPU copies unaligned text a byte at a time, so it gains nothing by copying too much.
#ifdef __CUDA_ARCH__
  static constexpr std::ptrdiff_t kWideCopyBytes = 1;
#else
  static constexpr std::ptrdiff_t kWideCopyBytes = 16;
#endif

  const Model& model_;
  Cell* cells_;
  const char* out_limit_;
  std::uint32_t count_ = 0;
  const char* block_ = nullptr;
  const char* token_ = nullptr;  // the first byte in no token yet
  char* out_ = nullptr;
};

}  // namespace gpumr::jieba

namespace gpumr {

// A segmenter, as token_text.hpp defines one, for texts under 4 GiB. It keeps the tokens that hold
// a letter or a digit.
struct JiebaSegmenter {
  static constexpr std::size_t kOutputPerByte = 2;
  static constexpr std::size_t kScratchPerByte = sizeof(jieba::Cell);

  jieba::Model model;
  UnicodeTables unicode;

  // Never inside a block, where rounding makes a score depend on all the text to its right.
  GPUMR_HD static bool is_cut(Text text, std::size_t at) {
    const Utf8Char last = chinese::character_before(text, at);
    return last.valid() && !jieba::in_block(last.code);
  }

  GPUMR_HD char* segment(Text text, void* scratch, char* out) const {
    jieba::BlockCutter blocks(model, scratch, out + kOutputPerByte * text.size());
    chinese::TriePrefetcher prefetcher(text);
    for (const char* at = text.begin(); at < text.end();) {
      const Utf8Char character = decode_valid_utf8(at);
      if (jieba::in_block(character.code)) {
        prefetcher.reached(model.words, at);
        out = blocks.cut(at, text.end(), out);
        continue;
      }
      if (character.code < 0x80) {
        *out = kLineEnd;
        out += static_cast<int>(is_line_end(*at));
      } else if (unicode.is_letter_or_digit(character.code)) {
        out = encode_utf8(character.code, out);
        *out++ = kTokenEnd;
      }
      at += character.bytes;
    }
    return out;
  }
};

}  // namespace gpumr
