// The ready-made combiners as atomics, on shared or global memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "gpumr/kernels/combiners.hpp"
#include "gpumr/kernels/intrinsics.cuh"
#include "gpumr/kernels/slot.cuh"

namespace gpumr::gpu {

// For any number. One narrower than 32 bits must lie in a word that may be written whole.
template <class Combiner, class Number>
GPUMR_DEVICE void combine_by_swapping(Number& into, Number value) {
  using Bits = std::conditional_t<sizeof(Number) == 8, Word, unsigned>;
  const auto skew = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(&into) % sizeof(Bits));
  auto* word = reinterpret_cast<Bits*>(reinterpret_cast<char*>(&into) - skew);
  const Bits mask = ~Bits{0} >> 8 * (sizeof(Bits) - sizeof(Number)) << 8 * skew;
  for (Bits seen = atomically<Scope::device>(*word).load_relaxed();;) {
    Bits bits = seen >> 8 * skew;
    store(&bits, Combiner{}(load<Number>(&bits), value));
    const Bits wanted = (seen & ~mask) | (bits << 8 * skew & mask);
    if (wanted == seen) return;
    const Bits found = atomicCAS(word, seen, wanted);
    if (found == seen) return;
    seen = found;
  }
}

// Shared memory has no 64-bit addition of its own, and a loop of swaps crawls on a hot key.
GPUMR_DEVICE void add_by_halves(Word& into, Word value) {
  auto* halves = reinterpret_cast<unsigned*>(&into);
  const auto low = static_cast<unsigned>(value);
  const unsigned carry = atomicAdd(halves, low) + low < low ? 1 : 0;
  const unsigned high = static_cast<unsigned>(value >> 32) + carry;
  if (high != 0) atomicAdd(halves + 1, high);
}

// Scope::block stands for shared memory. `into` is whole only after a barrier.
template <Scope kScope, class Combiner, class Number>
GPUMR_DEVICE void atomic_combine_number(Combiner combiner, Number& into, Number value) {
  constexpr bool kSum = std::is_same_v<Combiner, Sum>;
  if constexpr (kSum && std::is_same_v<Number, double>) {
    atomicAdd(&into, value);  // not for float, whose atomic flushes subnormal numbers to zero
  } else if constexpr (!std::is_integral_v<Number> || sizeof(Number) < 4) {
    combine_by_swapping<Combiner>(into, value);
  } else {
    using Signed = std::conditional_t<sizeof(Number) == 8, long long, int>;
    using Native =
        std::conditional_t<std::is_signed_v<Number> && !kSum, Signed, std::make_unsigned_t<Signed>>;
    auto& native = reinterpret_cast<Native&>(into);
    const auto amount = static_cast<Native>(value);
    if constexpr (kSum && kScope == Scope::block && sizeof(Number) == 8) {
      add_by_halves(native, amount);
    } else if constexpr (kSum) {
      atomicAdd(&native, amount);
    } else if (const Native seen = atomically<kScope>(native).load_relaxed();
               combiner(seen, amount) != seen) {
      std::is_same_v<Combiner, Min> ? atomicMin(&native, amount) : atomicMax(&native, amount);
    }
  }
}

template <Scope kScope, class Combiner, class Value>
GPUMR_DEVICE void atomic_combine(Value& into, const Value& value) {
  Combiner::each(into, value, [](auto combiner, auto& number, const auto& other) {
    atomic_combine_number<kScope>(combiner, number, other);
  });
}

}  // namespace gpumr::gpu
