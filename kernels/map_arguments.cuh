// What the host hands to the map kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/byte_job.hpp"
#include "gpumr/kernels/slot.cuh"

namespace gpumr::gpu {

inline constexpr unsigned kMapThreads = 512;
// A warp loads 512 bytes, and maps the words that start in the first 480.
inline constexpr std::uint32_t kTileBytes = 480;

// Indexes into the words by which kernels report. The busy ones have a cache line each.
enum Status : std::uint8_t {
  kLogUsed = 0,  // these two pass their limits when a reservation fails
  kArenaUsed = 16,
  kWantedWords = 32,  // if a thread stalled, one more than the most arena words that any needs
  kFirstFault,        // ~(offset << 8 | Fault), so that the greatest is the first
  kRecords,
  kTableKeys,
  kTableWords,  // that those keys have in the arena
  kCounters,    // the job's
};

// A thread stalls when the log or the arena is full. The host makes room and launches the same
// grid again, and since `map` is deterministic, each thread goes on from here.
struct alignas(16) Cursor {
  std::uint32_t item;  // a record or a tile
  std::uint32_t word;  // within the tile
  Word done;           // calls of the sink that this record has made already
};

struct MapTarget {
  Slots slots;
  std::uint32_t probes;  // 0 to skip the table
  std::uint32_t log_slots;
  Word arena_words;
  Word settled_words;  // of the arena, written before this launch
  Word hash_mask;
  bool uses_hot_keys;
  bool resumes;
  Cursor* cursors;
  Word* status;
};

// Set only for a job that wants positions. File `i` is named `names[ends[i] .. ends[i + 1])`.
struct Origins {
  const Segment* segments = nullptr;
  std::size_t segment_count = 0;
  const char* names = nullptr;
  const std::size_t* name_ends = nullptr;

  GPUMR_HD Position of(std::uint32_t block_offset) const {
    const Segment& segment = segment_at(segments, segment_count, block_offset);
    const std::size_t begin = name_ends[segment.file];
    return {Text(names + begin, name_ends[segment.file + 1] - begin),
            segment.file_offset + (block_offset - segment.block_offset), segment.file};
  }
};

// Without `bounds`, `size` bytes whose words are the records. With them, `size` records.
struct MapText {
  const char* text;
  const std::uint32_t* bounds;
  std::uint32_t size;
  Origins origins;
};

// A RunView that was copied to the device.
struct RecordBatch {
  const char* values;
  const std::uint32_t* offsets;
  const char* keys;  // from offsets[0] on
  std::uint32_t size;

  GPUMR_HD Text key(std::uint32_t at) const {
    return {keys + (offsets[at] - offsets[0]), offsets[at + 1] - offsets[at]};
  }
};

// Sorted slots. Group `i` of equal keys is `order[starts[i] .. starts[i + 1])`.
struct Groups {
  const std::uint32_t* order;
  const std::uint32_t* starts;
  std::uint32_t records;
  std::uint32_t size;
};

}  // namespace gpumr::gpu
