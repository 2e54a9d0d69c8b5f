#include "gpumr/host/cpu/scanner.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/host/cpu/simd.hpp"
#include "gpumr/kernels/text/token_text.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpumr/host/cpu/scanner.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpumr::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET > HWY_AVX3
// For each byte, the places of its set bits.
alignas(64) constexpr auto kSetBits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> places{};
  for (unsigned bits = 0; bits < 256; ++bits) {
    for (unsigned rest = bits, at = 0; rest != 0; rest &= rest - 1) {
      places[bits][at++] = static_cast<std::uint8_t>(std::countr_zero(rest));
    }
  }
  return places;
}();
#endif

// A bit for each of 64 bytes that is one of these.
template <char kFirst, char... kOthers>
HWY_INLINE std::uint64_t bits_of(const char* text) {
  const hn::CappedTag<std::uint8_t, 64> d;
  std::uint64_t all = 0;
  for (std::size_t at = 0; at < 64; at += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text) + at);
    auto found = hn::Eq(bytes, hn::Set(d, kFirst));
    ((found = hn::Or(found, hn::Eq(bytes, hn::Set(d, kOthers)))), ...);
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, found, reinterpret_cast<std::uint8_t*>(&bits));
    all |= bits << at;
  }
  return all;
}

// Appends `base` plus the place of each set bit, with no branch. Writes up to 16 entries more.
HWY_INLINE std::uint32_t* append_places(std::uint64_t bits, std::uint32_t base,
                                        std::uint32_t* out) {
#if HWY_TARGET <= HWY_AVX3  // it can compress a vector
  const hn::ScalableTag<std::uint32_t> d;
  auto places = hn::Add(hn::Iota(d, 0), hn::Set(d, base));
  HWY_UNROLL(4)
  for (int quarter = 0; quarter < 4; ++quarter, bits >>= 16) {
    const auto set = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
    hn::StoreU(hn::Compress(places, set), d, out);
    out += hwy::PopCount(bits & 0xFFFF);
    places = hn::Add(places, hn::Set(d, 16));
  }
#else
  const hn::CappedTag<std::uint32_t, 8> d;
  const hn::Rebind<std::uint8_t, decltype(d)> narrow;
  auto start = hn::Set(d, base);
  HWY_UNROLL(8)
  for (int byte = 0; byte < 8; ++byte, bits >>= 8) {
    for (std::size_t at = 0; at < 8; at += hn::Lanes(d)) {
      const auto places = hn::PromoteTo(d, hn::LoadU(narrow, kSetBits[bits & 0xFF].data() + at));
      hn::StoreU(hn::Add(start, places), d, out + at);
    }
    out += hwy::PopCount(bits & 0xFF);
    start = hn::Add(start, hn::Set(d, 8));
  }
#endif
  return out;
}

HWY_INLINE std::uint64_t first_bits(std::uint32_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

}  // namespace

// Appends each place in [begin, end) where a word starts or ends.
std::uint32_t* word_edges(const char* text, std::uint32_t begin, std::uint32_t end,
                          std::uint32_t* out) {
  std::uint64_t after_space = begin == 0 || is_space(text[begin - 1]) ? 1 : 0;
  for (std::uint32_t at = begin; at < end; at += 64) {
    const std::uint64_t spaces = bits_of<'\n', '\r', ' ', '\t', '\f'>(text + at);
    out = append_places((spaces ^ (spaces << 1 | after_space)) & first_bits(end - at), at, out);
    after_space = spaces >> 63;
  }
  return out;
}

// Appends the place of each CR and LF in [begin, end).
std::uint32_t* line_ends(const char* text, std::uint32_t begin, std::uint32_t end,
                         std::uint32_t* out) {
  for (std::uint32_t at = begin; at < end; at += 64) {
    out = append_places(bits_of<'\n', '\r'>(text + at) & first_bits(end - at), at, out);
  }
  return out;
}

// Appends the places in [begin, end) of token text where a token starts, and where one ends.
void token_edges(const char* text, std::uint32_t begin, std::uint32_t end, std::uint32_t*& starts,
                 std::uint32_t*& ends) {
  std::uint64_t after_end = begin == 0 || is_line_end(text[begin - 1]) ? 1 : 0;
  for (std::uint32_t at = begin; at < end; at += 64) {
    const std::uint64_t tokens = bits_of<kTokenEnd>(text + at);
    const std::uint64_t lines = bits_of<kLineEnd>(text + at);
    const std::uint64_t within = first_bits(end - at);
    starts = append_places(((tokens | lines) << 1 | after_end) & ~lines & within, at, starts);
    ends = append_places(tokens & within, at, ends);
    after_end = (tokens | lines) >> 63;
  }
}

}  // namespace gpumr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpumr {
namespace {

// The text and its bounds stay in the first-level cache until they are mapped.
constexpr std::uint32_t kStepBytes = 8192;
constexpr std::size_t kMostPlaces = kStepBytes + 32;

class WordScanner : public RecordFinder {
 public:
  void find(const Block& block, const std::function<void(const Spans&)>& take) override {
    const auto size = static_cast<std::uint32_t>(block.text.size());
    std::size_t held = 0;  // 1 while a word that began in an earlier step is open
    for (std::uint32_t at = 0; at < size; at += kStepBytes) {
      const std::size_t count =
          edges_(block.text.data(), at, std::min(size, at + kStepBytes), &bounds_[held]) -
          bounds_.data();
      if (count >= 2) take({block.text, bounds_.data(), count / 2});
      held = count % 2;
      if (held != 0) bounds_[0] = bounds_[count - 1];
    }
  }

 private:
  decltype(&HWY_STATIC_DISPATCH(word_edges)) edges_ = GPUMR_SIMD_PICK(word_edges);
  Buffer<std::uint32_t> bounds_{kMostPlaces};
};

class LineScanner : public RecordFinder {
 public:
  void find(const Block& block, const std::function<void(const Spans&)>& take) override {
    const char* text = block.text.data();
    const auto size = static_cast<std::uint32_t>(block.text.size());
    std::uint32_t start = 0;
    bool after_cr = false;
    for (std::uint32_t at = 0; at < size; at += kStepBytes) {
      std::uint32_t* last = line_ends_(text, at, std::min(size, at + kStepBytes), ends_.data());
      std::size_t count = 0;
      for (const std::uint32_t end : std::span(ends_.data(), last)) {
        bounds_[2 * count] = start;
        bounds_[2 * count + 1] = end;
        const bool is_cr = text[end] == '\r';
        count += after_cr && !is_cr && start == end ? 0 : 1;
        after_cr = is_cr;
        start = end + 1;
      }
      if (count > 0) take({block.text, bounds_.data(), count});
    }
  }

 private:
  decltype(&HWY_STATIC_DISPATCH(line_ends)) line_ends_ = GPUMR_SIMD_PICK(line_ends);
  Buffer<std::uint32_t> ends_{kMostPlaces};
  Buffer<std::uint32_t> bounds_{2 * kMostPlaces};
};

class TokenScanner : public RecordFinder {
 public:
  void find(const Block& block, const std::function<void(const Spans&)>& take) override {
    const auto size = static_cast<std::uint32_t>(block.text.size());
    std::size_t held = 0;  // 1 while a token that began in an earlier step is open
    for (std::uint32_t at = 0; at < size; at += kStepBytes) {
      std::uint32_t* last_start = &starts_[held];
      std::uint32_t* last_end = ends_.data();
      edges_(block.text.data(), at, std::min(size, at + kStepBytes), last_start, last_end);
      const std::size_t count = last_end - ends_.data();
      for (std::size_t token = 0; token < count; ++token) {
        bounds_[2 * token] = starts_[token];
        bounds_[2 * token + 1] = ends_[token];
      }
      if (count > 0) take({block.text, bounds_.data(), count});
      held = last_start - &starts_[count];
      if (held != 0) starts_[0] = starts_[count];
    }
  }

 private:
  decltype(&HWY_STATIC_DISPATCH(token_edges)) edges_ = GPUMR_SIMD_PICK(token_edges);
  Buffer<std::uint32_t> starts_{kMostPlaces};
  Buffer<std::uint32_t> ends_{kMostPlaces};
  Buffer<std::uint32_t> bounds_{2 * kMostPlaces};
};

}  // namespace

std::unique_ptr<RecordFinder> make_token_scanner() { return std::make_unique<TokenScanner>(); }

std::unique_ptr<RecordFinder> make_scanner(Records records) {
  if (records == Records::words) return std::make_unique<WordScanner>();
  return std::make_unique<LineScanner>();
}

}  // namespace gpumr
#endif
