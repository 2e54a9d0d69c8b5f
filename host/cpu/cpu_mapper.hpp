// Runs a byte job's `map` on one thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/backend/record_finder.hpp"
#include "gpumr/host/cpu/long_keys.hpp"
#include "gpumr/host/cpu/short_keys.hpp"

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
        long_keys_(collector) {
    totals_.counters.resize(Job::kCounters);
  }

  std::span<char> space() override {
    const std::size_t tuned = setup_.context->tuning().block_bytes;
    space_.resize(tuned != 0 ? tuned : kBlockBytes);
    return space_;
  }

  void map(const Block& block) override {
    if constexpr (Job::kRecords != Records::none) {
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
    long_keys_.flush();
    report_(totals_);
  }

 private:
  using Value = typename Job::Value;
  // Small enough to be still in L2 when the kernel has copied it, and to leave L2 to the cache.
  static constexpr std::size_t kBlockBytes = 128 * kKiB;

  // Lives in registers, so its address must not escape.
  class Sink {
   public:
    Fault fault = Fault::none;

    // Keys that start in `padded` can be read past their ends.
    GPUMR_INLINE Sink(CpuMapper& mapper, Text padded)
        : mapper_(mapper), padded_(padded), cursor_(mapper.short_keys_.open()) {}

    GPUMR_INLINE void add(Text key, const Value& value) {
      ++records_;
      if (!ShortKeys<Job>::kEnabled || key.size() > kShortKeyBytes) [[unlikely]] {
        const Value copy = value;
        mapper_.long_keys_.add(key, reinterpret_cast<const char*>(&copy));
      } else if (address(key) - address(padded_) < padded_.size()) [[likely]] {
        mapper_.short_keys_.add(cursor_, ShortKey::of(key.data(), key.size()), value);
      } else {
        mapper_.short_keys_.add(cursor_, ShortKey::of_unpadded(key), value);
      }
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
      mapper_.short_keys_.close(cursor_);
    }

   private:
    static std::uintptr_t address(Text text) {
      return reinterpret_cast<std::uintptr_t>(text.data());
    }

    CpuMapper& mapper_;
    Text padded_;
    typename ShortKeys<Job>::Cursor cursor_;
    std::uint64_t records_ = 0;
  };

  // By value: a store of bytes could otherwise change `spans`, as far as the compiler knows.
  __attribute__((flatten)) void map_spans(const Block& block, const Spans spans) {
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
  ShortKeys<Job> short_keys_;
  LongKeys long_keys_;
  Buffer<char> space_;
  Buffer<char> built_;
  MapTotals totals_;
};

}  // namespace gpumr::cpu
