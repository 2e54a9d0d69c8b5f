// Decodes a shuffle's records and gives them to a job's `reduce`, on the host.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <span>
#include <utility>

#include "gpumr/host/api/lines.hpp"
#include "gpumr/host/backend/backend.hpp"
#include "gpumr/kernels/lowered_job.hpp"

namespace gpumr::api {

// Walks sorted records, from one range into the next.
class Cursor {
 public:
  // `more` returns the records after those that it has returned, or null at the end.
  explicit Cursor(RunView records, std::function<const Run*()> more = {})
      : records_(records), more_(std::move(more)) {
    refill();
  }

  bool done() const { return at_ == records_.size; }
  // Valid until advance().
  Text key() const { return records_.key(at_); }
  template <class Value>
  Value value() const {
    return records_.value<Value>(at_);
  }
  void advance() {
    ++at_;
    refill();
  }

 private:
  void refill() {
    while (done() && more_) {
      const Run* run = more_();
      if (run == nullptr) return;
      records_ = run->view();
      at_ = 0;
    }
  }

  RunView records_;
  std::size_t at_ = 0;
  std::function<const Run*()> more_;
};

// The records of one key, whose values ascend.
template <class Value>
class Group {
 public:
  // The cursor is at the first record that starts with `key`.
  Group(Cursor& cursor, Text key, Buffer<char>& scratch)
      : cursor_(cursor),
        key_(key),
        scratch_(scratch),
        repeats_(cursor.value<std::uint64_t>()),
        value_(decode()) {}

  bool done() const { return repeats_ == 0; }
  // Valid until advance().
  const Value& value() const { return value_; }
  void advance() {
    if (--repeats_ != 0) return;
    next_record();
    if (!done()) std::construct_at(&value_, decode());
  }
  // Leaves the cursor at the next key.
  void skip_rest() {
    while (!done()) next_record();
  }

 private:
  Value decode() {
    const Text encoded = cursor_.key().substr(key_.size());
    scratch_.resize(encoded.size());
    return Decoder(encoded, scratch_.data()).read<Value>(true);
  }

  void next_record() {
    cursor_.advance();
    const bool same_key = !cursor_.done() && cursor_.key().starts_with(key_);
    repeats_ = same_key ? cursor_.value<std::uint64_t>() : 0;
  }

  Cursor& cursor_;
  Text key_;
  Buffer<char>& scratch_;
  std::uint64_t repeats_;
  Value value_;
};

// What `reduce` gets: a range for one pass, which is its own iterator.
template <class Value>
class Values {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = Value;
  using difference_type = std::ptrdiff_t;
  using pointer = const Value*;
  using reference = const Value&;

  Values() = default;
  explicit Values(Group<Value>& group) : group_(&group) {}

  Values begin() const { return *this; }
  Values end() const { return {}; }

  const Value& operator*() const { return group_->value(); }
  const Value* operator->() const { return &**this; }
  Values& operator++() {
    group_->advance();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(const Values& other) const { return done() == other.done(); }

 private:
  bool done() const { return group_ == nullptr || group_->done(); }

  Group<Value>* group_ = nullptr;
};

// One thread's. It is also the `emit` that `reduce` gets, and calls `take(partition, fields...)`.
template <class J, class Take>
class Reducer {
 public:
  Reducer(const Lowered<J>& lowered, Take take) : lowered_(lowered), take_(std::move(take)) {}

  template <class... Fields>
  void operator()(const Fields&... fields) {
    ++records_;
    take_(partition_, fields...);
  }
  void count(CounterName<J> counter, std::int64_t amount = 1) {
    counters_[counter.index] += amount;
  }

  // Reduces all that the cursor has, and adds the counters to the report. Returns the records
  // emitted.
  std::uint64_t run(Cursor& cursor, Context& context) {
    while (!cursor.done()) reduce_key(cursor);
    context.record([&](Report& report) {
      std::size_t at = 0;
      for (const char* name : shape::counters_of<J>()) report.counters[name] += counters_[at++];
    });
    return records_;
  }

 private:
  using Key = typename J::Key;
  using Value = typename J::Value;
  static constexpr bool kCombines = Lowered<J>::kCombines;

  void reduce_key(Cursor& cursor) {
    Text record = cursor.key();
    if constexpr (!kCombines) {  // the values may go on in another range
      held_.clear();
      held_.append(record);
      record = held_.view();
    }
    partition_ = lowered_.prefix().read(record);
    key_scratch_.resize(record.size());
    Decoder decoder(lowered_.prefix().strip(record), key_scratch_.data());
    if constexpr (Lowered<J>::kMapOnly) decoder.read<Origin>(false);
    const Key key = decoder.read<Key>(kCombines);
    if (partition_ == lowered_.reducers()) refuse_partition(key);

    if constexpr (kCombines) {
      const auto value = cursor.value<Value>();
      std::span<const Value> values(&value, 1);
      reduce(key, values);
      cursor.advance();
    } else {
      Group<Value> group(cursor, record.substr(0, record.size() - decoder.rest().size()),
                         value_scratch_);
      Values<Value> values(group);
      reduce(key, values);
      group.skip_rest();
    }
  }

  template <class Range>
  void reduce(const Key& key, Range& values) {
    if constexpr (shape::Reduces<J>) {
      lowered_.job().reduce(key, values, *this);
    } else {
      for (const Value& value : values) (*this)(key, value);
    }
  }

  [[noreturn]] void refuse_partition(const Key& key) const {
    Buffer<char> name;
    print_line(name, key);
    throw_bad_partition({name.data(), name.size() - 1},
                        lowered_.partition_of(key, lowered_.reducers()), lowered_.reducers());
  }

  const Lowered<J>& lowered_;
  Take take_;
  int partition_ = 0;
  std::uint64_t records_ = 0;
  std::array<std::int64_t, Lowered<J>::kCounters> counters_{};
  Buffer<char> held_;
  Buffer<char> key_scratch_;
  Buffer<char> value_scratch_;
};

}  // namespace gpumr::api
