// Turns a user's job into the byte job (byte_job.hpp) that the backends run.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "gpumr/kernels/byte_job.hpp"
#include "gpumr/kernels/combiners.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr {

template <class Job>
struct ReadyMadeOf {
  using Type = void;
};
template <class Job>
  requires std::is_base_of_v<ReadyMadeCombiner, std::remove_cv_t<decltype(Job::combine)>>
struct ReadyMadeOf<Job> {
  using Type = std::remove_cv_t<decltype(Job::combine)>;
};

template <class Job>
struct Lowered {
  using Value = typename Job::Value;
  using Combiner = typename ReadyMadeOf<Job>::Type;
  static constexpr Records kRecords = Job::records;
  static constexpr bool kWantsPosition = false;
  static constexpr int kCounters = 0;

  Job job;

  template <class Sink>
  struct Emit {
    Sink& sink;
    GPUMR_HD GPUMR_INLINE void operator()(Text key, const Value& value) {
      if (key.size() > kMaxKeyBytes) return sink.fail(Fault::key_too_long);
      sink.add(key, value);
    }
  };

  template <class Sink>
  GPUMR_HD GPUMR_INLINE void map(Text record, const Position& /*where*/, Sink& sink) const {
    Emit<Sink> emit{sink};
    job.map(record, emit);
  }
  GPUMR_HD GPUMR_INLINE Value combine(const Value& a, const Value& b) const {
    if constexpr (std::is_void_v<Combiner>) {
      return job.combine(a, b);
    } else {
      return Combiner{}(a, b);
    }
  }
  GPUMR_HD int partition(Text key, int partitions) const { return job.partition(key, partitions); }
  std::string describe(Text key) const { return key.str(); }
};

}  // namespace gpumr
