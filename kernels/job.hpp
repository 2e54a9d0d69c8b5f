// What a user's job may hold, and what the engine makes of it. docs/jobs.md is the manual.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>

#include "gpumr/kernels/byte_job.hpp"
#include "gpumr/kernels/combiners.hpp"
#include "gpumr/kernels/key_codec.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr {

namespace shape {

// A member is looked for by name, so that one with a wrong signature is an error and not ignored:
// in a class with both bases, the name is ambiguous if the job has it.
struct Names {
  int combine;
  int partition;
  int reduce;
};
template <class J>
struct Probe : std::conditional_t<std::is_final_v<J>, std::false_type, J>, Names {};

// Stands for any `emit`. Only signatures are checked against it.
struct AnyEmit {
  AnyEmit(const AnyEmit&) = delete;
  template <class... Fields>
  GPUMR_HD void operator()(const Fields&... /*fields*/) {}
};

// Whether a type points at bytes, which would be gone after `map`. An aggregate is searched by
// trying which of its first fields a PointerField can initialise. Other classes cannot be.
template <class T, class... Before>
constexpr bool points_elsewhere();
struct AnyField {
  template <class T>
  operator T() const;
};
struct PointerField {
  template <class T>
    requires(points_elsewhere<T>())
  operator T() const;
};
template <class T, class... Before>
constexpr bool points_elsewhere() {
  constexpr std::size_t kMostFields = 32;
  if constexpr (!std::is_aggregate_v<T> || alignof(T) < alignof(void*)) {
    return std::is_pointer_v<T> || std::same_as<T, Text> || std::same_as<T, std::string_view>;
  } else if constexpr (requires { T{Before()..., PointerField()}; }) {
    return true;
  } else if constexpr (sizeof...(Before) < kMostFields &&
                       requires { T{Before()..., AnyField()}; }) {
    return points_elsewhere<T, Before..., AnyField>();
  } else {
    return false;
  }
}

// A value that can follow a key in the shuffle.
template <class T>
inline constexpr bool kIsEncodable =
    std::same_as<T, Text> || (std::is_trivially_copyable_v<T> && !points_elsewhere<T>());
template <class... Fields>
inline constexpr bool kIsEncodable<std::tuple<Fields...>> = (kIsEncodable<Fields> && ...);

template <class J>
concept MapsWithPosition = requires(const J& job, Text record, const Position& where,
                                    AnyEmit& emit) { job.map(record, where, emit); };

template <class J>
concept Maps = MapsWithPosition<J> ||
               requires(const J& job, Text record, AnyEmit& emit) { job.map(record, emit); };

template <class J>
concept Combines = requires(const J& job, const typename J::Value& value) {
  { job.combine(value, value) } -> std::convertible_to<typename J::Value>;
};

template <class J>
concept Partitions = requires(const J& job, const typename J::Key& key) {
  { job.partition(key, 1) } -> std::integral;
};

template <class J>
concept Reduces =
    requires(const J& job, const typename J::Key& key, std::span<const typename J::Value>& values,
             AnyEmit& emit) { job.reduce(key, values, emit); };

template <class J>
concept NamesCombine =
    Combines<J> || requires { &J::combine; } || !requires { &Probe<J>::combine; };
template <class J>
concept NamesPartition =
    Partitions<J> || requires { &J::partition; } || !requires { &Probe<J>::partition; };
template <class J>
concept NamesReduce = Reduces<J> || requires { &J::reduce; } || !requires { &Probe<J>::reduce; };

template <class J>
concept HasKey = kIsKey<typename J::Key>;

template <class J>
concept HasValue =
    kIsEncodable<typename J::Value> &&
    !(NamesCombine<J> && (kIsTuple<typename J::Value> || std::same_as<typename J::Value, Text>));

// If the job names any. Only a static member has an address to follow.
template <class J>
concept HasReducers = !requires { J::reducers; } || requires {
  requires std::integral<std::remove_cvref_t<decltype(*&J::reducers)>>;
  requires J::reducers >= 0 && J::reducers <= kMaxReducers;
};

template <class J>
concept MapOnly = HasReducers<J> && J::reducers == 0;

template <class J>
struct ReadyMadeOf {
  using Type = void;
};
template <class J>
  requires std::derived_from<std::remove_cv_t<decltype(J::combine)>, ReadyMadeCombiner>
struct ReadyMadeOf<J> {
  using Type = std::remove_cv_t<decltype(J::combine)>;
};

template <class J>
constexpr Records records_of() {
  if constexpr (requires { J::records; }) {
    return J::records;
  } else {
    return Records::lines;
  }
}

template <class J>
constexpr std::span<const char* const> counters_of() {
  if constexpr (requires { J::counters; }) {
    return J::counters;
  } else {
    return {};
  }
}

// Never defined: the compiler's message quotes the name.
void this_counter_is_not_in_the_jobs_counters();

enum class Mistake : std::uint8_t {
  none,
  copy,
  key,
  value,
  map,
  combine,
  partition,
  reduce,
  reducers,
  map_only
};

template <class J>
constexpr Mistake first_mistake() {
  if (!std::is_copy_constructible_v<J>) return Mistake::copy;
  if (!HasKey<J>) return Mistake::key;
  if (!HasValue<J>) return Mistake::value;
  if (!Maps<J>) return Mistake::map;
  if (NamesCombine<J> && !Combines<J>) return Mistake::combine;
  if (NamesPartition<J> && !Partitions<J>) return Mistake::partition;
  if (NamesReduce<J> && !Reduces<J>) return Mistake::reduce;
  if (!HasReducers<J>) return Mistake::reducers;
  if (MapOnly<J> && (Combines<J> || Partitions<J> || Reduces<J>)) return Mistake::map_only;
  return Mistake::none;
}

// Fails with one short message unless J is a Job.
template <class J>
constexpr bool explain() {
  constexpr Mistake kFirst = first_mistake<J>();
  static_assert(kFirst != Mistake::copy, "gpumr: a job must be copyable");
  static_assert(kFirst != Mistake::key,
                "gpumr: a job needs `using Key =` gpumr::Text, an integer of up to 64 bits or a "
                "std::tuple of them");
  static_assert(kFirst != Mistake::value,
                "gpumr: a job needs `using Value =` a trivially copyable type that holds no "
                "pointer or Text; without combine, gpumr::Text and std::tuple do too");
  static_assert(
      kFirst != Mistake::map,
      "gpumr: a job needs `template <class Emit> GPUMR_HD void map(gpumr::Text, Emit&) const`");
  static_assert(kFirst != Mistake::combine,
                "gpumr: combine must be `GPUMR_HD Value combine(Value, Value) const`, or "
                "ready-made for numbers of up to 64 bits");
  static_assert(kFirst != Mistake::partition,
                "gpumr: partition must be `GPUMR_HD int partition(Key, int) const`");
  static_assert(kFirst != Mistake::reduce,
                "gpumr: reduce must be `void reduce(Key, auto& values, auto& emit) const`");
  static_assert(kFirst != Mistake::reducers,
                "gpumr: reducers must be a `static constexpr int` from 0 to 100000");
  static_assert(kFirst != Mistake::map_only,
                "gpumr: a job with `reducers = 0` has no combine, partition or reduce");
  return true;
}

}  // namespace shape

template <class J>
concept Job = shape::first_mistake<J>() == shape::Mistake::none;

// One of the job's `counters`, found by name when the job is compiled.
template <class J>
struct CounterName {
  int index = 0;

  consteval CounterName(const char* name) {
    for (const char* known : shape::counters_of<J>()) {
      if (std::string_view(known) == name) return;
      ++index;
    }
    shape::this_counter_is_not_in_the_jobs_counters();
  }
};

}  // namespace gpumr
