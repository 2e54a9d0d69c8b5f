// The kernels that run a job's `map`, or take the records that the host made.
#pragma once

#include <cstdint>

#include "gpumr/kernels/device_sink.cuh"

namespace gpumr::gpu {

// A bit for each of the 16 bytes at `at`. Bytes past the text count as spaces.
GPUMR_DEVICE unsigned space_bits(const MapText& block, std::uint32_t at) {
  if (at >= block.size) return 0xffff;
  const uint4 bytes = *reinterpret_cast<const uint4*>(block.text + at);
  const unsigned spaces = match_bytes<' ', '\t', '\n', '\f', '\r'>(bytes);
  return block.size - at < 16 ? (spaces | ~0U << (block.size - at)) & 0xffff : spaces;
}

// One warp's tile of text, as the places where words start.
class WordTile {
 public:
  // The whole warp calls it. Returns how many words there are.
  GPUMR_DEVICE unsigned load(const MapText& block, std::uint32_t begin) {
    const unsigned lane = lane_index();
    const unsigned spaces = space_bits(block, begin + 16 * lane);
    const unsigned next_spaces = __shfl_down_sync(kWholeWarp, spaces, 1);
    unsigned after_space = __shfl_up_sync(kWholeWarp, spaces >> 15, 1);
    if (lane == 0) after_space = begin == 0 || is_space(block.text[begin - 1]) ? 1 : 0;
    unsigned starts = lane < kTileBytes / 16 ? ~spaces & (spaces << 1 | after_space) & 0xffff : 0;
    const unsigned end = warp_inclusive_sum(__popc(starts));

    __syncwarp();  // the last tile has been read
    if (lane % 2 == 0) spaces_[lane / 2] = spaces | next_spaces << 16;
    for (unsigned at = end - __popc(starts); starts != 0; starts &= starts - 1) {
      starts_[at++] = static_cast<std::uint16_t>(16 * lane + __ffs(starts) - 1);
    }
    __syncwarp();
    return __shfl_sync(kWholeWarp, end, kWarpLanes - 1);
  }

  GPUMR_DEVICE std::uint32_t start(unsigned word) const { return starts_[word]; }

  GPUMR_DEVICE std::uint32_t length(const MapText& block, std::uint32_t begin,
                                    std::uint32_t start) const {
    const unsigned ahead = __funnelshift_r(spaces_[start / 32], spaces_[start / 32 + 1], start);
    if (ahead != 0) return __ffs(ahead) - 1;
    for (std::uint32_t at = (start + 32) / 16 * 16;; at += 16) {
      if (const unsigned spaces = space_bits(block, begin + at); spaces != 0) {
        return at + __ffs(spaces) - 1 - start;
      }
    }
  }

 private:
  unsigned spaces_[16];
  std::uint16_t starts_[kTileBytes / 2];
};

struct WordTiles {
  WordTile of_warp[kMapThreads / kWarpLanes];
};

// A loop of the whole warp. Its lanes start each round together, or they would drift apart.
template <class HasWork, class Work>
GPUMR_DEVICE void in_step(const HasWork& has_work, const Work& work) {
  while (__any_sync(kWholeWarp, has_work())) {
    if (has_work()) work();
  }
}

template <class Job>
GPUMR_DEVICE bool map_record(const Job& job, const MapText& block, std::uint32_t offset,
                             std::uint32_t size, Word& done, DeviceSink<Job>& sink) {
  const Text record(block.text + offset, size);
  return sink.take(record, offset, done, [&] {
    job.map(record, Job::kWantsPosition ? block.origins.of(offset) : Position{}, sink);
  });
}

// Most of a word's time is spent waiting for the table, so small jobs get more threads at once and
// fewer registers each. Turing has room for only two blocks.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
inline constexpr int kMostMapBlocks = 2;
#else
inline constexpr int kMostMapBlocks = 3;
#endif
template <class Job>
inline constexpr int kWordMapBlocks =
    sizeof(typename Job::Value) <= 8 && !Job::kWantsPosition ? kMostMapBlocks : 2;

// A warp deals the words of its tile out, one to a lane.
template <class Job>
__global__ __launch_bounds__(kMapThreads,
                             kWordMapBlocks<Job>) void map_words(const Job* __restrict__ job,
                                                                 const MapTarget target,
                                                                 const MapText block) {
  DeviceSink<Job> sink(*job, target);
  WordTile& tile = block_shared<WordTiles>().of_warp[threadIdx.x / kWarpLanes];
  const auto warp = static_cast<std::uint32_t>(grid_thread() / kWarpLanes);
  const auto warps = static_cast<std::uint32_t>(grid_threads() / kWarpLanes);
  Cursor at = target.resumes ? target.cursors[grid_thread()] : Cursor{warp, lane_index(), 0};
  for (; at.item * kTileBytes < block.size; at = {at.item + warps, lane_index(), 0}) {
    const std::uint32_t begin = at.item * kTileBytes;
    const unsigned words = tile.load(block, begin);
    in_step([&] { return at.word < words && !sink.stalled(); },
            [&] {
              const std::uint32_t start = tile.start(at.word);
              const std::uint32_t length = tile.length(block, begin, start);
              if (map_record(*job, block, begin + start, length, at.done, sink))
                at.word += kWarpLanes;
            });
    if (__any_sync(kWholeWarp, sink.stalled())) break;
  }
  target.cursors[grid_thread()] = at;
  sink.close();
}

template <class Job>
GPUMR_DEVICE bool take_record(const Job& job, const MapText& spans, Cursor& at,
                              DeviceSink<Job>& sink) {
  const std::uint32_t* bounds = spans.bounds + 2 * std::size_t{at.item};
  return map_record(job, spans, bounds[0], bounds[1] - bounds[0], at.done, sink);
}

template <class Job>
GPUMR_DEVICE bool take_record(const Job& /*job*/, const RecordBatch& batch, Cursor& at,
                              DeviceSink<Job>& sink) {
  const Text key = batch.key(at.item);
  const auto* values = reinterpret_cast<const typename Job::Value*>(batch.values);
  return sink.take(key, 0, at.done, [&] { sink.add(key, values[at.item]); });
}

// A thread takes one record after another, from a MapText with bounds or from a RecordBatch.
template <class Job, class Source>
__global__ __launch_bounds__(kMapThreads, 2) void map_records(const Job* __restrict__ job,
                                                              const MapTarget target,
                                                              const Source source) {
  DeviceSink<Job> sink(*job, target);
  const auto thread = static_cast<std::uint32_t>(grid_thread());
  Cursor at = target.resumes ? target.cursors[thread] : Cursor{thread, 0, 0};
  in_step([&] { return at.item < source.size && !sink.stalled(); },
          [&] {
            if (take_record(*job, source, at, sink))
              at.item += static_cast<std::uint32_t>(grid_threads());
          });
  target.cursors[thread] = at;
  sink.close();
}

}  // namespace gpumr::gpu
