#include "gpumr/host/cpu/sort_numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "gpumr/host/cpu/simd.hpp"
#include "gpumr/kernels/bytes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpumr/host/cpu/sort_numbers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpumr::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A number's place is how many are below it. Quadratic, but the fastest way for a few.
void sort_by_rank(const std::uint64_t* numbers, std::uint64_t* sorted, std::size_t count) {
  const hn::CappedTag<std::uint64_t, 8> d;
  for (std::size_t at = 0; at < count; at += hn::Lanes(d)) {
    const auto mine = hn::LoadU(d, numbers + at);
    auto below = hn::Zero(d);
    for (std::size_t other = 0; other < count; ++other) {
      below = hn::Sub(below, hn::VecFromMask(d, hn::Lt(hn::Set(d, numbers[other]), mine)));
    }
    // Lanes past the end write to the next place, which is padding or not yet in use.
    const auto places = hn::IfThenElse(hn::FirstN(d, count - at), below, hn::Set(d, count));
    std::uint64_t ranks[8];
    hn::StoreU(places, d, ranks);
    for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane)
      sorted[ranks[lane]] = numbers[at + lane];
  }
}

constexpr hn::CappedTag<std::uint64_t, 8> kVector;
constexpr std::size_t kLanes = hn::MaxLanes(kVector);

// For each set of lanes, those lanes and then the others.
alignas(64) constexpr auto kSetFirst = [] {
  std::array<std::array<std::uint32_t, kLanes>, 1 << kLanes> orders{};
  for (std::size_t set = 0; set < orders.size(); ++set) {
    std::size_t first = 0;
    std::size_t last = kLanes;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      orders[set][(set >> lane & 1) != 0 ? first++ : --last] = lane;
    }
  }
  return orders;
}();

// Copies the numbers that are below `limit` to `front`, which may be where they are, and the others
// to before `back`. Returns how many went to `front`. With kBySize, each number is a span's bounds.
template <bool kBySize>
std::size_t partition(const std::uint64_t* numbers, std::size_t count, std::uint64_t limit,
                      std::uint64_t* front, std::uint64_t* back) {
  const hn::Rebind<std::uint32_t, decltype(kVector)> narrow;
  std::size_t below = 0;
  std::size_t at = 0;
  for (; at + kLanes <= count; at += kLanes) {
    const auto some = hn::LoadU(kVector, numbers + at);
    const auto ranks = kBySize ? hn::ShiftRight<32>(hn::Sub(some, hn::ShiftLeft<32>(some))) : some;
    std::uint8_t set[8];
    hn::StoreMaskBits(kVector, hn::Lt(ranks, hn::Set(kVector, limit)), set);
    const auto order = hn::PromoteTo(kVector, hn::LoadU(narrow, kSetFirst[set[0]].data()));
    const auto parted = hn::TableLookupLanes(some, hn::IndicesFromVec(kVector, order));
    const std::size_t more = hwy::PopCount(set[0]);
    hn::StoreU(parted, kVector, front + below);
    hn::StoreU(parted, kVector, back - (at - below) - kLanes);
    below += more;
  }
  for (; at < count; ++at) {
    const auto number = load<std::uint64_t>(numbers + at);
    store(front + below, number);
    store(back - (at - below) - 1, number);
    below += static_cast<std::size_t>((kBySize ? (number - (number << 32)) >> 32 : number) < limit);
  }
  return below;
}

std::uint64_t median(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

// A quicksort, which leaves bad luck to std::sort.
void quicksort(std::uint64_t* numbers, std::uint64_t* sorted, std::size_t count, int levels_left) {
  const std::size_t most_by_rank = 16 + 6 * kLanes;
  for (; count > most_by_rank; --levels_left) {
    if (levels_left == 0) return std::sort(sorted, std::copy_n(numbers, count, sorted));
    const std::size_t step = count / 9;
    const auto third = [&](std::size_t at) {
      return median(numbers[at * step], numbers[(at + 3) * step], numbers[(at + 6) * step]);
    };
    const std::size_t below = partition<false>(numbers, count, median(third(0), third(1), third(2)),
                                               numbers, sorted + count);
    std::copy(sorted + below, sorted + count, numbers + below);
    quicksort(numbers, sorted, below, levels_left - 1);
    numbers += below;
    sorted += below;
    count -= below;
  }
  sort_by_rank(numbers, sorted, count);
}

}  // namespace gpumr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpumr::cpu {

void sort_numbers(std::uint64_t* numbers, std::uint64_t* sorted, std::size_t count) {
  static const auto sort = GPUMR_SIMD_PICK(quicksort);
  sort(numbers, sorted, count, 2 * static_cast<int>(std::bit_width(count)));
}

std::array<Spans, 2> split_by_size(const Spans& spans, std::size_t most_bytes,
                                   Buffer<std::uint64_t>& room) {
  static const auto split = GPUMR_SIMD_PICK(partition<true>);
  room.resize(2 * spans.size);
  const std::size_t small = split(reinterpret_cast<const std::uint64_t*>(spans.bounds), spans.size,
                                  most_bytes + 1, room.begin(), room.end());
  const auto* bounds = reinterpret_cast<const std::uint32_t*>(room.data());
  return {{{spans.text, bounds, small},
           {spans.text, bounds + 2 * (spans.size + small), spans.size - small}}};
}

}  // namespace gpumr::cpu
#endif
