// A job as the backends see it: keys are bytes, values have a fixed size and always combine.
// Lowered<Job> (lowered_job.hpp) gives any user's job this shape.
//
//   using Value = ...;                      trivially copyable, of any size
//   using Combiner = ...;                   a ReadyMadeCombiner equal to `combine`, or void
//   static constexpr Records kRecords;
//   static constexpr bool kWantsPosition;   if false, `map` ignores its Position
//   static constexpr int kCounters;
//   GPUMR_HD void map(Text record, const Position&, Sink&) const;    deterministic
//   GPUMR_HD Value combine(const Value&, const Value&) const;        associative, commutative
//   GPUMR_HD int partition(Text key, int partitions) const;          may be out of range
//   std::string describe(Text key) const;   the key as the user wrote it, for messages
//
// Each backend brings its own Sink, which `map` may call any number of times:
//
//   add(Text key, const Value&)             the key may be empty, unpadded and gone after the call
//   add_built(const Builder&, const Value&) `size()` is the key's length; `write(char*)` makes it
//   count(int counter, std::int64_t amount)
//   fail(Fault)                             the backend ends the job, naming the record
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/text.hpp"

namespace gpumr {

// What `map` is called on.
enum class Records : std::uint8_t {
  lines,  // without their LF, CR or CRLF; empty ones too
  words,  // runs of bytes between is_space() bytes
  none,   // the job has no `map`: the host adds its records
};

// Where a record starts, after decompression.
struct Position {
  Text file;
  std::uint64_t offset = 0;
  std::uint32_t file_index = 0;  // in the order of the input
};

// A stretch of a block that comes from one file. It lasts until the next segment starts.
struct Segment {
  std::uint64_t file_offset = 0;
  std::uint32_t block_offset = 0;
  std::uint32_t file = 0;  // index into the input's FileNames
};

// The segment that holds a byte of the block. Segments ascend, and the first starts at 0.
GPUMR_HD inline const Segment& segment_at(const Segment* segments, std::size_t count,
                                          std::size_t block_offset) {
  while (count > 1) {
    const std::size_t half = count / 2;
    if (segments[half].block_offset <= block_offset) segments += half;
    count -= half;
  }
  return *segments;
}

// Record logic cannot throw. It reports one of these, and the host throws.
enum class Fault : std::uint8_t {
  none,
  key_too_long,
  value_too_long,
  rejected,  // the job's `map` called `emit.fail()`
  invalid_utf8,
  malformed_json,
  not_json_lines,
  json_field_type,
};

}  // namespace gpumr
