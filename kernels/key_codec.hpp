// Writes typed keys as bytes that sort in the keys' natural order, and reads them back.
//
// Numbers are big-endian, with the sign flipped. A text that is not last has each 00 written as
// 00 FF, and ends in 00 00. A tuple is its fields in turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {

template <class T>
inline constexpr bool kIsTuple = false;
template <class... Fields>
inline constexpr bool kIsTuple<std::tuple<Fields...>> = true;

template <class T>
inline constexpr bool kIsKey = std::is_same_v<T, Text> || (std::is_integral_v<T> && sizeof(T) <= 8);
template <class... Fields>
inline constexpr bool kIsKey<std::tuple<Fields...>> = (kIsKey<Fields> && ...);

namespace codec {

template <class T>
concept Number = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8;

template <class T>
inline constexpr bool kIsSigned = std::is_signed_v<T>;
template <class T>
  requires std::is_enum_v<T>
inline constexpr bool kIsSigned<T> = std::is_signed_v<std::underlying_type_t<T>>;

template <Number T>
inline constexpr std::uint64_t kSignBit = std::uint64_t{1} << (8 * sizeof(T) - 1);

template <Number T>
GPUMR_HD std::uint64_t to_ordered(T number) {
  std::uint64_t bits = 0;
  store(&bits, number);
  if constexpr (std::is_floating_point_v<T>) {
    if ((bits & kSignBit<T>) != 0) return ~bits;
  }
  return kIsSigned<T> ? bits ^ kSignBit<T> : bits;
}

template <Number T>
GPUMR_HD T from_ordered(std::uint64_t bits) {
  if constexpr (kIsSigned<T>) {
    bits = std::is_floating_point_v<T> && (bits & kSignBit<T>) == 0 ? ~bits : bits ^ kSignBit<T>;
  }
  return load<T>(&bits);
}

// Calls `visit(field, is_last)` for each text, number or struct in `value`.
template <class T, class Visit>
GPUMR_HD void each_field(const T& value, bool last, Visit&& visit) {
  if constexpr (kIsTuple<T>) {
    [[maybe_unused]] std::size_t left = std::tuple_size_v<T>;
    std::apply([&](const auto&... field) { (each_field(field, --left == 0 && last, visit), ...); },
               value);
  } else {
    visit(value, last);
  }
}

GPUMR_HD inline std::size_t field_size(Text text, bool last) {
  std::size_t size = text.size();
  if (last) return size;
  for (const char c : text) size += static_cast<std::size_t>(c == '\0');
  return size + 2;
}

template <class T>
GPUMR_HD std::size_t field_size(const T& /*field*/, bool /*last*/) {
  return sizeof(T);
}

GPUMR_HD inline char* write_field(Text text, bool last, char* out) {
  if (last) {
    if (!text.empty()) memcpy(out, text.data(), text.size());
    return out + text.size();
  }
  for (const char c : text) {
    *out++ = c;
    if (c == '\0') *out++ = '\xFF';
  }
  out[0] = out[1] = '\0';
  return out + 2;
}

template <class T>
GPUMR_HD char* write_field(const T& field, bool /*last*/, char* out) {
  if constexpr (Number<T>) {
    std::uint64_t bits = to_ordered(field);
    for (std::size_t at = sizeof(T); at-- > 0; bits >>= 8) out[at] = static_cast<char>(bits);
  } else {
    store(out, field);
  }
  return out + sizeof(T);
}

// The bytes of a value that are written as they lie in memory.
template <class T>
inline constexpr std::size_t kStructBytes = Number<T> || std::is_same_v<T, Text> ? 0 : sizeof(T);
template <class... Fields>
inline constexpr std::size_t kStructBytes<std::tuple<Fields...>> = (kStructBytes<Fields> + ... + 0);

}  // namespace codec

// `last` says that nothing follows the value, so that a final text needs no escapes.
template <class T>
GPUMR_HD std::size_t encoded_size(const T& value, bool last) {
  std::size_t size = 0;
  codec::each_field(value, last, [&](const auto& field, bool is_last) {
    size += codec::field_size(field, is_last);
  });
  return size;
}

// Returns the end of what it wrote.
template <class T>
GPUMR_HD char* encode(const T& value, bool last, char* out) {
  codec::each_field(value, last, [&](const auto& field, bool is_last) {
    out = codec::write_field(field, is_last, out);
  });
  return out;
}

// Encodes a last value with the padding of its structs zeroed, or equal values would differ. Only
// the host can find the padding, so it is made there.
template <class Value>
class ValueEncoder {
 public:
  ValueEncoder() { add_mask(std::type_identity<Value>(), mask_); }

  GPUMR_HD void write(const Value& value, char* out) const {
    [[maybe_unused]] const char* mask = mask_;
    codec::each_field(value, true, [&](const auto& field, bool is_last) {
      char* const end = codec::write_field(field, is_last, out);
      if constexpr (codec::kStructBytes<std::remove_cvref_t<decltype(field)>> > 0) {
        for (; out != end; ++out) *out = static_cast<char>(*out & *mask++);
      }
      out = end;
    });
  }

 private:
  // Each returns the end of what it added.
  template <class... Fields>
  static char* add_mask(std::type_identity<std::tuple<Fields...>> /*type*/, char* out) {
    ((out = add_mask(std::type_identity<Fields>(), out)), ...);
    return out;
  }
  template <class T>
  static char* add_mask(std::type_identity<T> /*type*/, char* out) {
    if constexpr (codec::kStructBytes<T> > 0) {
      alignas(T) char bits[sizeof(T)];
      std::memset(bits, 0xFF, sizeof(T));
#if __has_builtin(__builtin_clear_padding)
      __builtin_clear_padding(reinterpret_cast<T*>(bits));
#elif !defined(__clang_analyzer__)
      static_assert(std::has_unique_object_representations_v<T>,
                    "gpumr: this compiler cannot find a struct's padding; use a std::tuple");
#endif
      std::memcpy(out, bits, sizeof(T));
    }
    return out + codec::kStructBytes<T>;
  }

  char mask_[codec::kStructBytes<Value> + 1] = {};
};

// Reads encoded values from the front of some bytes. Texts point into those bytes, unless they hold
// a NUL: then they point into `scratch`, which needs room for as many bytes again.
class Decoder {
 public:
  GPUMR_HD Decoder(Text bytes, char* scratch) : rest_(bytes), scratch_(scratch) {}

  GPUMR_HD Text rest() const { return rest_; }

  template <class T>
  GPUMR_HD T read(bool last) {
    if constexpr (kIsTuple<T>) {
      return read_tuple<T>(std::make_index_sequence<std::tuple_size_v<T>>(), last);
    } else if constexpr (std::is_same_v<T, Text>) {
      return last ? take(rest_.size()) : read_escaped();
    } else if constexpr (codec::Number<T>) {
      std::uint64_t bits = 0;
      for (const char c : take(sizeof(T))) bits = bits << 8 | static_cast<std::uint8_t>(c);
      return codec::from_ordered<T>(bits);
    } else {
      return load<T>(take(sizeof(T)).data());
    }
  }

 private:
  GPUMR_HD Text take(std::size_t bytes) {
    const Text taken(rest_.data(), bytes);
    rest_ = rest_.substr(bytes);
    return taken;
  }

  template <class Tuple, std::size_t... kAt>
  GPUMR_HD Tuple read_tuple(std::index_sequence<kAt...> /*fields*/, [[maybe_unused]] bool last) {
    // Braces fix the order of the reads.
    return Tuple{read<std::tuple_element_t<kAt, Tuple>>(last && kAt + 1 == sizeof...(kAt))...};
  }

  GPUMR_HD Text read_escaped() {
    const std::size_t nul = rest_.find('\0');
    if (rest_[nul + 1] == '\0') return take(nul + 2).substr(0, nul);
    char* const begin = scratch_;
    std::size_t at = 0;
    for (; rest_[at] != '\0' || rest_[at + 1] != '\0'; at += rest_[at] == '\0' ? 2 : 1) {
      *scratch_++ = rest_[at];
    }
    take(at + 2);
    return {begin, static_cast<std::size_t>(scratch_ - begin)};
  }

  Text rest_;
  char* scratch_;
};

}  // namespace gpumr
