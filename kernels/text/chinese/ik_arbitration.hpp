// IKAnalyzer's choice among overlapping candidates.
#pragma once

#include <cstdint>

#include "gpumr/kernels/text/chinese/ik_candidates.hpp"

namespace gpumr::ik {

inline constexpr std::uint32_t kMaxClusterCharacters = 128;

// A bit for each place in a cluster. Nearly every cluster fits in 64.
using WideBits = __uint128_t;

GPUMR_HD GPUMR_INLINE std::uint32_t bit_length(WideBits bits) {
  const auto high = static_cast<std::uint64_t>(bits >> 64);
  return high != 0 ? 64 + bit_length(high) : bit_length(static_cast<std::uint64_t>(bits));
}

// Clears the lowest bit set and returns its place.
template <class Bits>
GPUMR_HD GPUMR_INLINE std::uint32_t pop_lowest(Bits& bits) {
  const Bits lowest = bits & -bits;
  bits ^= lowest;
  return bit_length(lowest) - 1;
}

// Candidates that do not overlap, by their first and last characters.
template <class Bits>
struct Path {
  Bits firsts = 0;
  Bits lasts = 0;
  std::uint32_t merit = 0;

  // More characters covered is better; then fewer members.
  GPUMR_HD static std::uint32_t merit_of(std::uint32_t length) { return length * 256 - 1; }

  GPUMR_HD void add(std::uint32_t start, std::uint32_t length) {
    firsts |= Bits{1} << start;
    lasts |= Bits{1} << (start + length - 1);
    merit += merit_of(length);
  }

  // Adds the longest candidate wherever it can, from `at`.
  GPUMR_HD Path extended(const Cell* cells, std::uint32_t at, std::uint32_t size) const {
    Path path = *this;
    while (at < size) {
      const std::uint32_t length = cells[at].longest();
      if (length != 0) path.add(at, length);
      at += length != 0 ? length : 1;
    }
    return path;
  }

  // Between equal merits: the longer extent, the later end, the larger product of lengths (as a
  // Java int), then the larger sum of rank times length.
  GPUMR_HD std::uint64_t tie_break() const {
    Path rest = *this;
    std::uint32_t product = 1, weighted = 0;
    for (std::uint32_t rank = 1; rest.firsts != 0; ++rank) {
      const std::uint32_t length = pop_lowest(rest.lasts) + 1 - pop_lowest(rest.firsts);
      product *= length;
      weighted += rank * length;
    }
    const std::uint64_t end = bit_length(lasts);
    const std::uint64_t extent = end + 1 - bit_length(Bits{firsts & -firsts});
    return extent << 56 | end << 48 | std::uint64_t{product ^ 0x8000'0000} << 16 | weighted;
  }
};

// IK tries the greedy path, and then one path for each candidate that it left out, last first. That
// path is the greedy members before the candidate, the candidate, and a greedy tail; but a
// candidate wholly before the previous path is just put in front of it. A true optimum would
// differ.
template <class Bits>
GPUMR_HD Path<Bits> arbitrate(const Cell* cells, std::uint32_t size) {
  const Path<Bits> greedy = Path<Bits>{}.extended(cells, 0, size);
  Path<Bits> best = greedy;
  Path<Bits> kept = greedy;  // the greedy members that end before `at`
  Path<Bits> head;           // the latest path, less its greedy tail
  std::uint32_t head_start = 0, tail_start = size;
  std::uint16_t tail_merit[8 * sizeof(Bits) + 1];
  tail_merit[size] = 0;
  for (std::uint32_t at = size; at-- > 0;) {
    const Cell& cell = cells[at];
    const std::uint32_t longest = cell.longest();
    tail_merit[at] =
        longest != 0 ? kept.merit_of(longest) + tail_merit[at + longest] : tail_merit[at + 1];
    if ((kept.lasts >> at & 1) != 0) {
      const std::uint32_t start = bit_length(kept.firsts) - 1;
      kept = {kept.firsts ^ Bits{1} << start, kept.lasts ^ Bits{1} << at,
              kept.merit - kept.merit_of(at + 1 - start)};
    }
    Bits left_out = cell.words;
    if (cell.run != 0) left_out |= Bits{1} << (cell.run - 1);
    if (cell.mixed != 0) left_out |= Bits{1} << (cell.mixed - 1);
    if ((greedy.firsts >> at & 1) != 0) left_out ^= Bits{1} << (longest - 1);
    while (left_out != 0) {
      const std::uint32_t length = pop_lowest(left_out) + 1;
      if (at + length > head_start) {
        head = kept;
        tail_start = at + length;
      }
      head.add(at, length);
      head_start = kept.firsts == 0 ? at : 0;
      if (head.merit + tail_merit[tail_start] < best.merit) continue;
      const Path<Bits> path = head.extended(cells, tail_start, size);
      if (path.merit > best.merit || path.tie_break() > best.tie_break()) best = path;
    }
  }
  return best;
}

}  // namespace gpumr::ik
