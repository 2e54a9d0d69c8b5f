// Turns a user's job into the byte job (byte_job.hpp) that the backends run.
//
// A text key that combines is shuffled as it is. Anything else is encoded so that its bytes sort
// rightly, after a partition prefix that is made while the key is still at hand:
//
//   with combine      prefix, key                           the value
//   without           prefix, key, value                    how often that pair was emitted
//   map-only          file, offset, number, key, value      1
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>

#include "gpumr/kernels/job.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr {

// Hadoop's hashCode of Text, IntWritable and LongWritable, and Java's usual one of several fields.
template <class Key>
GPUMR_HD std::uint32_t hash_code(const Key& key) {
  std::uint32_t hash = 0;
  codec::each_field(key, true, [&](const auto& field, bool /*last*/) {
    if constexpr (std::is_same_v<decltype(field), const Text&>) {
      hash = 31 * hash + hadoop_hash(field);
    } else {
      hash = 31 * hash + static_cast<std::uint32_t>(field);
    }
  });
  return hash;
}

template <class Key>
GPUMR_HD GPUMR_INLINE std::size_t key_size(const Key& key) {
  std::size_t size = 0;
  codec::each_field(
      key, true, [&](const auto& field, bool /*last*/) { size += codec::field_size(field, true); });
  return size;
}

// Where a record of a map-only job came from, and which of that record's it is.
using Origin = std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>;

template <class J>
class Lowered {
 public:
  using Key = typename J::Key;
  using Emitted = typename J::Value;
  static constexpr bool kCombines = shape::Combines<J>;
  static constexpr bool kMapOnly = shape::MapOnly<J>;
  static constexpr bool kPlain = kCombines && std::is_same_v<Key, Text>;

  using Value = std::conditional_t<kCombines, Emitted, std::uint64_t>;
  using Combiner = std::conditional_t<kCombines, typename shape::ReadyMadeOf<J>::Type, Sum>;
  static constexpr Records kRecords = shape::records_of<J>();
  static constexpr bool kWantsPosition = kMapOnly || shape::MapsWithPosition<J>;
  static constexpr int kCounters = static_cast<int>(shape::counters_of<J>().size());

  Lowered(const J& job, int reducers = 1) : job_(job), reducers_(reducers) {}

  const J& job() const { return job_; }
  int reducers() const { return reducers_; }
  // How many partitions the backend is to make.
  int shuffle_partitions() const { return kPlain ? reducers_ : 1; }
  // In an encoded key, the partition `reducers()` stands for any that is out of range.
  GPUMR_HD PartitionPrefix prefix() const {
    return PartitionPrefix(kPlain || reducers_ == 1 ? reducers_ : reducers_ + 1);
  }

  template <class Sink>
  GPUMR_HD GPUMR_INLINE void map(Text record, const Position& where, Sink& sink) const {
    Emit<Sink> emit(*this, where, sink);
    if constexpr (shape::MapsWithPosition<J>) {
      job_.map(record, where, emit);
    } else {
      job_.map(record, emit);
    }
  }

  GPUMR_HD GPUMR_INLINE Value combine(const Value& a, const Value& b) const {
    if constexpr (std::is_void_v<Combiner>) {
      return job_.combine(a, b);
    } else {
      return Combiner{}(a, b);
    }
  }

  GPUMR_HD int partition([[maybe_unused]] Text key, [[maybe_unused]] int partitions) const {
    if constexpr (kPlain) {
      return partition_of(key, partitions);
    } else {
      return 0;
    }
  }

  GPUMR_HD int partition_of(const Key& key, int partitions) const {
    if constexpr (shape::Partitions<J>) {
      const auto partition = job_.partition(key, partitions);
      const int narrow = static_cast<int>(partition);
      return static_cast<decltype(partition)>(narrow) == partition ? narrow : -1;
    } else {
      return partition_of_hash(hash_code(key), partitions);
    }
  }

  std::string describe(Text key) const { return key.str(); }

 private:
  struct Builder {
    const Lowered& lowered;
    const Key& key;
    const Emitted& value;
    Origin origin;

    GPUMR_HD std::size_t size() const {
      std::size_t bytes = lowered.prefix().size() + encoded_size(key, kCombines);
      if constexpr (kMapOnly) bytes += encoded_size(origin, false);
      if constexpr (!kCombines) bytes += encoded_size(value, true);
      return bytes;
    }

    GPUMR_HD void write(char* out) const {
      if (const int reducers = lowered.reducers_; reducers > 1) {
        const int partition = lowered.partition_of(key, reducers);
        lowered.prefix().write(partition >= 0 && partition < reducers ? partition : reducers, out);
        out += lowered.prefix().size();
      }
      if constexpr (kMapOnly) out = encode(origin, false, out);
      out = encode(key, kCombines, out);
      if constexpr (!kCombines) lowered.values_.write(value, out);
    }
  };

  // What `map` gets.
  template <class Sink>
  class Emit {
   public:
    GPUMR_HD Emit(const Lowered& lowered, const Position& where, Sink& sink)
        : lowered_(lowered), where_(where), sink_(sink) {}
    Emit(const Emit&) = delete;  // a copy would number a map-only job's records wrongly

    GPUMR_EITHER_SIDE GPUMR_INLINE void operator()(const Key& key, const Emitted& value) {
      if (key_size(key) > kMaxKeyBytes) return sink_.fail(Fault::key_too_long);
      if constexpr (kPlain) {
        sink_.add(key, value);
      } else if constexpr (kCombines) {
        sink_.add_built(Builder{lowered_, key, value, {}}, value);
      } else if (key_size(value) > kMaxLineBytes) {
        sink_.fail(Fault::value_too_long);
      } else {
        sink_.add_built(
            Builder{lowered_, key, value, {where_.file_index, where_.offset, emitted_++}},
            Value{1});
      }
    }
    GPUMR_EITHER_SIDE void count(CounterName<J> counter, std::int64_t amount = 1) {
      sink_.count(counter.index, amount);
    }
    // Ends the job with an error that names the file and the offset of this record.
    GPUMR_EITHER_SIDE void fail() { sink_.fail(Fault::rejected); }

   private:
    const Lowered& lowered_;
    const Position& where_;
    Sink& sink_;
    std::uint64_t emitted_ = 0;
  };

  J job_;
  int reducers_;
  ValueEncoder<std::conditional_t<kCombines, std::tuple<>, Emitted>> values_;
};

}  // namespace gpumr
