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

template <class J>
concept NamesCombine = requires { &J::combine; } || !requires { &Probe<J>::combine; };
template <class J>
concept NamesPartition = requires { &J::partition; } || !requires { &Probe<J>::partition; };

// Stands for any `emit`. Only signatures are checked against it.
struct AnyEmit {
  template <class... Fields>
  GPUMR_HD void operator()(const Fields&... /*fields*/) {}
};

template <class J>
concept HasKey = kIsKey<typename J::Key>;

template <class J>
concept HasValue =
    kIsEncodable<typename J::Value> &&
    !(NamesCombine<J> && (kIsTuple<typename J::Value> || std::same_as<typename J::Value, Text>));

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
concept NamesReduce = Reduces<J> || requires { &J::reduce; } || !requires { &Probe<J>::reduce; };

template <class J>
concept MapOnly = J::reducers == 0;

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

// The first mistake in a job, as one short message.
template <class J>
constexpr bool explain() {
  if constexpr (!HasKey<J>) {
    static_assert(
        HasKey<J>,
        "gpumr: a job needs `using Key =` gpumr::Text, an integer or a std::tuple of them");
  } else if constexpr (!HasValue<J>) {
    static_assert(HasValue<J>,
                  "gpumr: a job needs `using Value =` a trivially copyable type; without combine, "
                  "gpumr::Text and std::tuple do too");
  } else if constexpr (!Maps<J>) {
    static_assert(
        Maps<J>,
        "gpumr: a job needs `template <class Emit> GPUMR_HD void map(gpumr::Text, Emit&) const`");
  } else if constexpr (NamesCombine<J> && !Combines<J>) {
    static_assert(Combines<J>,
                  "gpumr: combine must be `GPUMR_HD Value combine(Value, Value) const`");
  } else if constexpr (NamesPartition<J> && !Partitions<J>) {
    static_assert(Partitions<J>,
                  "gpumr: partition must be `GPUMR_HD int partition(Key, int) const`");
  } else if constexpr (NamesReduce<J> && !Reduces<J>) {
    static_assert(Reduces<J>,
                  "gpumr: reduce must be `void reduce(Key, auto& values, auto& emit) const`");
  } else if constexpr (MapOnly<J> && (NamesCombine<J> || NamesPartition<J> || NamesReduce<J>)) {
    static_assert(!MapOnly<J>,
                  "gpumr: a job with `reducers = 0` has no combine, partition or reduce");
  }
  return true;
}

}  // namespace shape

template <class J>
concept Job =
    shape::HasKey<J> && shape::HasValue<J> && shape::Maps<J> &&
    shape::NamesCombine<J> == shape::Combines<J> &&
    shape::NamesPartition<J> == shape::Partitions<J> &&
    shape::NamesReduce<J> == shape::Reduces<J> &&
    !(shape::MapOnly<J> && (shape::Combines<J> || shape::Partitions<J> || shape::Reduces<J>));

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
