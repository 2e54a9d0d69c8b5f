// IKAnalyzer's smart mode, on each piece of text between spaces and line ends.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/text/chinese/ik_arbitration.hpp"
#include "gpumr/kernels/text/chinese/trie_prefetcher.hpp"
#include "gpumr/kernels/text/token_text.hpp"

namespace gpumr::ik {

// Writes a fragment's tokens, one cluster of overlapping candidates at a time.
class ClusterCutter {
 public:
  GPUMR_HD ClusterCutter(const Fragment& fragment, char* out)
      : fragment_(fragment), cells_(fragment.cells()), out_(out) {}

  // Returns the end of what it wrote.
  GPUMR_HD GPUMR_INLINE char* cut() {
    std::uint32_t at = 0;
    while ((at = cut_plain_words(at)) < fragment_.size()) at = cut_cluster(at);
    return out_;
  }

 private:
  // Most clusters are one CJK word that holds all their other candidates. This takes those with no
  // branch between them, and returns the start of the first cluster that is anything else.
  GPUMR_HD GPUMR_INLINE std::uint32_t cut_plain_words(std::uint32_t at) {
    constexpr std::uint8_t kUnusual = 0xFF ^ kCjk;
    const std::uint32_t size = fragment_.size();
    char* out = out_;
    std::uint32_t word_start = at, word_end = at;
    for (; at < size; ++at) {
      const Cell& cell = cells_[at];
      const std::uint32_t end = at + bit_length(cell.words | 1);
      const std::uint32_t inside = -static_cast<std::uint32_t>(at < word_end);
      word_start = at - ((at - word_start) & inside);
      if (cell.is(kUnusual) || (end & inside) > word_end) {
        out_ = out - (at - word_start) * chinese::kCjkBytes;
        return word_start;
      }
      word_end = (word_end & inside) | (end & ~inside);
      store(out, cell.character);
      out[chinese::kCjkBytes] = kTokenEnd;
      out += chinese::kCjkBytes + ((word_end - at - 2) >> 31);  // 1 more if the word ends here
    }
    out_ = out;
    return size;
  }

  // Returns where to go on.
  GPUMR_HD GPUMR_INLINE std::uint32_t cut_cluster(std::uint32_t start) {
    std::uint32_t first = cells_[start].longest();
    if (first == 0) {
      write_uncovered(start, start + 1);
      return start + 1;
    }
    std::uint32_t size = first;
    if (first > kMaxClusterCharacters) {
      size = first = fragment_.longest_run(start);
    } else {
      for (std::uint32_t at = 1; at < size; ++at) {
        const std::uint32_t end = at + cells_[start + at].longest();
        size = end > size ? end : size;
        if (size > kMaxClusterCharacters) {
          shorten_cluster(cells_ + start);
          return start;
        }
      }
    }
    if (size == first) {
      write_candidate(start, size);
    } else if (size <= 64) {
      write_path(start, size, arbitrate<std::uint64_t>(cells_ + start, size));
    } else {
      write_path(start, size, arbitrate<WideBits>(cells_ + start, size));
    }
    return start + size;
  }

  // Drops the candidates across the limit. If a run crosses it the cut comes before that run, since
  // letters and digits in no candidate would be lost.
  GPUMR_HD static void shorten_cluster(Cell* cells) {
    std::uint32_t cut = 1;
    while (cut < kMaxClusterCharacters && cut + cells[cut].longest_run() <= kMaxClusterCharacters)
      ++cut;
    for (std::uint32_t at = 0; at < cut; ++at) {
      Cell& cell = cells[at];
      cell.words = cell.words_within(cut - at);
      if (cell.run > cut - at) cell.run = 0;
      if (cell.mixed > cut - at) cell.mixed = 0;
    }
  }

  template <class Bits>
  GPUMR_HD GPUMR_INLINE void write_path(std::uint32_t start, std::uint32_t size, Path<Bits> path) {
    std::uint32_t done = start;
    while (path.firsts != 0) {
      const std::uint32_t first = start + pop_lowest(path.firsts);
      write_uncovered(done, first);
      done = start + pop_lowest(path.lasts) + 1;
      write_candidate(first, done - first);
    }
    write_uncovered(done, start + size);
  }

  GPUMR_HD GPUMR_INLINE void write_uncovered(std::uint32_t at, std::uint32_t end) {
    for (; at < end; ++at) {
      if (cells_[at].is(kCjk)) write(at, at + 1);
    }
  }

  // A number takes in the numerals that touch it, and either takes in one unit.
  GPUMR_HD GPUMR_INLINE void write_candidate(std::uint32_t start, std::uint32_t length) {
    const Type type = fragment_.type(start, length);
    if (type != Type::kOther) {
      const bool joins = type == Type::kUnit
                             ? last_type_ != Type::kUnit
                             : type == Type::kNumerals && last_type_ == Type::kNumber;
      if (joins && last_end_ == start) --out_;
      last_type_ = type;
      last_end_ = start + length;
    }
    write(start, start + length);
  }

  GPUMR_HD GPUMR_INLINE void write(std::uint32_t at, std::uint32_t end) {
    for (; at < end; ++at) {
      if (cells_[at].is(kCjk)) {
        store(out_, cells_[at].character);
        out_ += chinese::kCjkBytes;
      } else {
        *out_++ = cells_[at].character.utf8[0];
      }
    }
    *out_++ = kTokenEnd;
  }

  const Fragment& fragment_;
  Cell* cells_;
  char* out_;
  // Of the latest token that had a type. Nothing joins a unit.
  Type last_type_ = Type::kUnit;
  std::uint32_t last_end_ = 0;
};

}  // namespace gpumr::ik

namespace gpumr {

// A segmenter, as token_text.hpp defines one, for texts under 4 GiB.
struct IkSegmenter {
  static constexpr std::size_t kOutputPerByte = 2;
  static constexpr std::size_t kScratchPerByte = sizeof(ik::Cell);

  ik::Model model;

  // Only ever after an ignored character: the end of a piece changes the type of numerals.
  GPUMR_HD static bool is_cut(Text text, std::size_t at) {
    const Utf8Char last = chinese::character_before(text, at);
    if (!last.valid()) return false;
    const std::uint8_t kind = ik::kind_of(last.code);
    if (kind == 0) return true;
    if ((kind & (ik::kAlphanumeric | ik::kCjk)) != 0) return false;
    const Utf8Char before = chinese::character_before(text, at - last.bytes);
    return before.valid() && (kind & ik::kinds_after(ik::kind_of(before.code))) == 0;
  }

  GPUMR_HD char* segment(Text text, void* scratch, char* out) const {
    chinese::TriePrefetcher prefetcher(text);
    for (const char* at = text.begin(); at < text.end();) {
      const Utf8Char character = decode_valid_utf8(at);
      if ((model.kind(character.code) & (ik::kAlphanumeric | ik::kCjk)) == 0) {
        *out = kLineEnd;
        out += static_cast<int>(is_line_end(*at));
        at += character.bytes;
      } else if (character.code >= 0x80 || !cut_ascii_word(at, text.end(), out)) {
        prefetcher.reached(model.words, at);
        const ik::Fragment fragment(model, at, text.end(), static_cast<ik::Cell*>(scratch));
        out = ik::ClusterCutter(fragment, out).cut();
      }
    }
    return out;
  }

 private:
  // If the fragment at `from` is one mix of ASCII, it is one token: this writes and passes it.
  GPUMR_HD GPUMR_INLINE bool cut_ascii_word(const char*& from, const char* end, char*& out) const {
    const std::uint8_t* kinds = model.kinds.data();
    const char* at = from;
    char* written = out;
    std::uint8_t last = 0;
    // Bytes past ASCII index U+0080 to U+00FF, which are all ignored.
    for (; at < end; ++at) {
      const std::uint8_t kind = kinds[static_cast<std::uint8_t>(*at)];
      if ((kind & (ik::kAlphanumeric | ik::kJoiner)) == 0) break;
      *written++ = static_cast<char>(*at | (kind & ik::kLetter) * ('a' - 'A'));
      last = kind;
    }
    if (at < end && (model.kind(decode_valid_utf8(at).code) & ik::kinds_after(last)) != 0)
      return false;
    *written = kTokenEnd;
    out = written + 1;
    from = at;
    return true;
  }
};

}  // namespace gpumr
