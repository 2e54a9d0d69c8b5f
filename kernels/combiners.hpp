// Ready-made combiners. A job names one as `static constexpr gpumr::Sum combine{};`, which lets the
// GPU use atomics and the CPU skip a branch.
//
// Each has `identity<V>()`, and `each(a, b, f)`, which calls `f(Sum|Min|Max, a's number, b's
// number)` for every number in the value.
#pragma once

#include <cstddef>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gpumr/kernels/portable.hpp"

namespace gpumr {

struct ReadyMadeCombiner {};

// What a GPU's atomics can combine.
template <class V>
concept AtomicNumber = std::is_arithmetic_v<V> && sizeof(V) <= 8;

template <class Self>
struct NumberCombiner : ReadyMadeCombiner {
  template <class A, class B, class F>
  GPUMR_HD static constexpr void each(A& a, B& b, F&& f) {
    f(Self{}, a, b);
  }
};

// Integers wrap, as Java's do.
struct Sum : NumberCombiner<Sum> {
  template <AtomicNumber V>
  GPUMR_HD constexpr V operator()(V a, V b) const {
    if constexpr (std::is_integral_v<V>) {
      using Bits = std::make_unsigned_t<V>;
      return static_cast<V>(static_cast<Bits>(a) + static_cast<Bits>(b));
    } else {
      return a + b;
    }
  }
  template <class V>
  GPUMR_HD static constexpr V identity() {
    return static_cast<V>(-V{});  // -0.0 leaves every floating-point number as it is
  }
};

struct Min : NumberCombiner<Min> {
  template <AtomicNumber V>
  GPUMR_HD constexpr V operator()(V a, V b) const {
    return b < a ? b : a;
  }
  template <class V>
  GPUMR_HD static constexpr V identity() {
    using Limits = std::numeric_limits<V>;
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  }
};

struct Max : NumberCombiner<Max> {
  template <AtomicNumber V>
  GPUMR_HD constexpr V operator()(V a, V b) const {
    return a < b ? b : a;
  }
  template <class V>
  GPUMR_HD static constexpr V identity() {
    using Limits = std::numeric_limits<V>;
    return Limits::has_infinity ? static_cast<V>(-Limits::infinity()) : Limits::lowest();
  }
};

// One of Sum, Min and Max for each field of a struct of 2 to 6 numbers, in the fields' order.
template <class... Combiners>
  requires(sizeof...(Combiners) >= 2 && sizeof...(Combiners) <= 6)
struct ByField : ReadyMadeCombiner {
  template <class V>
  GPUMR_HD constexpr V operator()(V a, const V& b) const {
    each(a, b, [](auto combine, auto& x, const auto& y) { x = combine(x, y); });
    return a;
  }
  template <class V>
  GPUMR_HD static constexpr V identity() {
    V value{};
    each(value, value, [](auto combine, auto& x, const auto&) {
      x = combine.template identity<std::remove_cvref_t<decltype(x)>>();
    });
    return value;
  }
  template <class A, class B, class F>
  GPUMR_HD static constexpr void each(A& a, B& b, F&& f) {
    each_field(fields(a), fields(b), f, std::index_sequence_for<Combiners...>{});
  }

 private:
  template <class A, class B, class F, std::size_t... kAt>
  GPUMR_HD static constexpr void each_field(A a, B b, F& f, std::index_sequence<kAt...> /*at*/) {
    (f(Combiners{}, std::get<kAt>(a), std::get<kAt>(b)), ...);
  }
  template <class V>
  GPUMR_HD static constexpr auto fields(V& value) {
    constexpr std::size_t kCount = sizeof...(Combiners);
    if constexpr (kCount == 2) {
      auto& [a, b] = value;
      return std::tie(a, b);
    } else if constexpr (kCount == 3) {
      auto& [a, b, c] = value;
      return std::tie(a, b, c);
    } else if constexpr (kCount == 4) {
      auto& [a, b, c, d] = value;
      return std::tie(a, b, c, d);
    } else if constexpr (kCount == 5) {
      auto& [a, b, c, d, e] = value;
      return std::tie(a, b, c, d, e);
    } else {
      auto& [a, b, c, d, e, f] = value;
      return std::tie(a, b, c, d, e, f);
    }
  }
};

}  // namespace gpumr
