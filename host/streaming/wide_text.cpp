#include "gpumr/host/streaming/wide_text.hpp"

#include <array>

#include "gpumr/host/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpumr/host/streaming/wide_text.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpumr::streaming::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kHashStepBytes = 32;

// Powers of 31, falling to 1, and then zeros for whatever follows a key.
alignas(64) constexpr auto kHashWeights = [] {
  std::array<std::uint32_t, 2 * kHashStepBytes + 1> weights{};
  weights[kHashStepBytes] = 1;
  for (std::size_t at = kHashStepBytes; at-- > 0;) weights[at] = 31 * weights[at + 1];
  return weights;
}();

// Takes in up to kHashStepBytes.
HWY_INLINE std::uint32_t hash_step(std::uint32_t hash, const char* text, std::size_t bytes) {
  // With 16 lanes, GCC would sum them as signed numbers, which may not overflow.
  const hn::CappedTag<std::uint32_t, 8> d;
  const hn::RebindToSigned<decltype(d)> wide;
  const hn::Rebind<std::int8_t, decltype(d)> narrow;
  const std::uint32_t* weights = &kHashWeights[kHashStepBytes - bytes];
  auto sum = hn::Zero(d);
  for (std::size_t at = 0; at < kHashStepBytes; at += hn::Lanes(d)) {
    const auto loaded = hn::LoadU(narrow, reinterpret_cast<const std::int8_t*>(text) + at);
    const auto values = hn::BitCast(d, hn::PromoteTo(wide, loaded));
    sum = hn::Add(sum, hn::Mul(values, hn::LoadU(d, weights + 1 + at)));
  }
  return hash * weights[0] + hn::GetLane(hn::SumOfLanes(d, sum));
}

// A bit for each of 64 bytes that is `wanted`.
HWY_INLINE std::uint64_t places_of(const char* text, std::uint8_t wanted) {
  const hn::CappedTag<std::uint8_t, 64> d;
  std::uint64_t all = 0;
  for (std::size_t at = 0; at < 64; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text) + at);
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Eq(bytes, hn::Set(d, wanted)), reinterpret_cast<std::uint8_t*>(&bits));
    all |= bits << at;
  }
  return all;
}

}  // namespace

std::uint32_t hash_key(const char* key, std::size_t size) {
  std::uint32_t hash = 1;
  for (; size > kHashStepBytes; key += kHashStepBytes, size -= kHashStepBytes) {
    hash = hash_step(hash, key, kHashStepBytes);
  }
  return hash_step(hash, key, size);
}

// Adding a 1 at the start of each line carries through its key, to its separator or else its LF.
std::size_t count_lines(const char* text, std::size_t size, char separator) {
  std::size_t lines = 0;
  std::uint64_t in_key = 1;
  for (std::size_t at = 0; at < size; at += 64) {
    const std::uint64_t in_text = ~std::uint64_t{0} >> (size - at < 64 ? 64 - (size - at) : 0);
    const std::uint64_t ends = places_of(text + at, '\n') & in_text;
    const std::uint64_t others = ~(ends | places_of(text + at, separator));
    const std::uint64_t stops = others + (ends << 1 | in_key);
    if (((stops & ends) | (places_of(text + at, '\r') & in_text)) != 0) return 0;
    in_key = static_cast<std::uint64_t>(stops < others) | ends >> 63;
    lines += hwy::PopCount(ends);
  }
  return lines;
}

}  // namespace gpumr::streaming::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpumr::streaming {

std::uint32_t wide_hadoop_hash(Text key) {
  static const auto picked = GPUMR_SIMD_PICK(hash_key);
  return picked(key.data(), key.size());
}

std::size_t count_separated_lines(Text lines, char separator) {
  return GPUMR_SIMD_PICK(count_lines)(lines.data(), lines.size(), separator);
}

}  // namespace gpumr::streaming
#endif
