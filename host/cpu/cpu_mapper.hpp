// Runs a byte job's `map` on one thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/backend/record_finder.hpp"
#include "gpumr/host/cpu/inline_keys.hpp"
#include "gpumr/host/cpu/long_keys.hpp"
#include "gpumr/host/cpu/sort_numbers.hpp"

namespace gpumr::cpu {

template <class Job>
class CpuMapper final : public Mapper {
 public:
  // `report` gets this mapper's totals when it is flushed.
  CpuMapper(const Job& job, Collector& collector, std::unique_ptr<RecordFinder> finder,
            std::function<void(const MapTotals&)> report)
      : job_(job),
        setup_(collector.setup()),
        finder_(std::move(finder)),
        report_(std::move(report)),
        short_keys_(job, collector),
        medium_keys_(job, collector),
        long_keys_(collector) {
    totals_.counters.resize(Job::kCounters);
  }

  std::span<char> space() override {
    const std::size_t tuned = setup_.context->tuning().block_bytes;
    space_.resize(tuned != 0 ? tuned : kBlockBytes);
    return space_;
  }

  void map(const Block& block) override {
    if constexpr (Job::kRecords == Records::words) {
      // Words are mostly their own keys, and the sink's test of the size is then easy to predict.
      finder_->find(block, [&](const Spans& spans) {
        for (const Spans& alike : split_by_size(spans, ShortKey::kMostBytes, split_bounds_))
          map_spans(block, alike);
      });
    } else if constexpr (Job::kRecords == Records::lines) {
      finder_->find(block, [&](const Spans& spans) { map_spans(block, spans); });
    }
  }

  void add(RunView records) override {
    Sink sink(*this, {records.keys, records.size == 0 ? 0 : records.offsets[records.size]});
    for (std::size_t at = 0; at < records.size; ++at) {
      sink.add(records.key(at), records.value<Value>(at));
    }
    sink.close();
  }

  void flush() override {
    short_keys_.flush();
    medium_keys_.flush();
    long_keys_.flush();
    report_(totals_);
  }

 private:
  using Value = typename Job::Value;
  // Small enough to be still in L2 when the kernel has copied it, and to leave L2 to the cache.
  static constexpr std::size_t kBlockBytes = 128 * kKiB;

  static constexpr bool kInline = InlineValue<Value>;
  // Stands in for InlineKeys where the values are too large for them.
  struct NoKeys {
    NoKeys(const Job& /*job*/, Collector& /*collector*/) {}
    void flush() {}
    struct Cursor {
    } cursor;
  };
  template <class Key>
  using Keys = std::conditional_t<kInline, InlineKeys<Job, Key>, NoKeys>;

  // Lives in registers, so its address must not escape.
  class Sink {
   public:
    Fault fault = Fault::none;

    // Keys that start in `padded` can be read past their ends.
    GPUMR_INLINE Sink(CpuMapper& mapper, Text padded)
        : mapper_(mapper), padded_(padded), cursor_(mapper.short_keys_.cursor) {}

    GPUMR_INLINE void add(Text key, const Value& value) {
      ++records_;
      if constexpr (kInline) {
        if (key.size() <= ShortKey::kMostBytes) [[likely]] {
          const bool padded = address(key) - address(padded_) < padded_.size();
          return mapper_.short_keys_.add(
              cursor_,
              __builtin_expect(padded, true) ? ShortKey::of_padded(key) : ShortKey::of(key), value);
        }
      }
      mapper_.add_longer(key, value);
    }

    template <class Builder>
    GPUMR_INLINE void add_built(const Builder& builder, const Value& value) {
      Buffer<char>& built = mapper_.built_;
      built.resize(builder.size());
      builder.write(built.data());
      const Text padded = std::exchange(padded_, {built.data(), 1});
      add(built.view(), value);
      padded_ = padded;
    }

    GPUMR_INLINE void count(int counter, std::int64_t amount) {
      mapper_.totals_.counters[counter] += amount;
    }
    GPUMR_INLINE void fail(Fault cause) { fault = cause; }

    GPUMR_INLINE void close() {
      mapper_.totals_.records += records_;
      mapper_.short_keys_.cursor = cursor_;
    }

   private:
    static std::uintptr_t address(Text text) {
      return reinterpret_cast<std::uintptr_t>(text.data());
    }

    CpuMapper& mapper_;
    Text padded_;
    typename Keys<ShortKey>::Cursor cursor_;
    std::uint64_t records_ = 0;
  };

  __attribute__((noinline)) void add_longer(Text key, const Value value) {
    if constexpr (kInline) {
      if (key.size() <= MediumKey::kMostBytes) {
        return medium_keys_.add(medium_keys_.cursor, MediumKey::of(key), value);
      }
    }
    long_keys_.add(key, reinterpret_cast<const char*>(&value));
  }

  // By value: a store of bytes could otherwise change `spans`, as far as the compiler knows.
  __attribute__((flatten, noinline)) void map_spans(const Block& block, const Spans spans) {
    Sink sink(*this, spans.text);
    for (std::size_t at = 0; at < spans.size; ++at) {
      const auto where = [&] {
        const bool in_block = spans.text.data() == block.text.data();
        return position_in(block.segments, in_block ? spans.bounds[2 * at] : 0, *setup_.file_names);
      };
      job_.map(spans[at], Job::kWantsPosition ? where() : Position{}, sink);
      if (sink.fault != Fault::none) [[unlikely]] {
        throw_fault(sink.fault, where());
      }
    }
    sink.close();
  }

  const Job& job_;
  const BackendSetup& setup_;
  std::unique_ptr<RecordFinder> finder_;
  std::function<void(const MapTotals&)> report_;
  Keys<ShortKey> short_keys_;
  Keys<MediumKey> medium_keys_;
  LongKeys long_keys_;
  Buffer<char> space_;
  Buffer<char> built_;
  Buffer<std::uint64_t> split_bounds_;
  MapTotals totals_;
};

}  // namespace gpumr::cpu
