// Finds the records of a block on the device: lines, or a tokenizer's keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "gpumr/cuda/device.hpp"
#include "gpumr/host/backend/block.hpp"

namespace gpumr::gpu {

// One of the host's Blocks within a DeviceBlock.
struct BlockPart {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool begins_mid_line = false;
  bool ends_mid_line = false;
  std::uint64_t end_offset = 0;
};

// Blocks joined end to end in any order, so it too ends in LF.
struct DeviceBlock {
  const char* text = nullptr;  // on the device, aligned to 256 and padded
  std::uint32_t size = 0;
  std::span<const Segment> segments;  // on the host, with offsets into `text`
  std::span<const BlockPart> parts;   // likewise
};

// Record `i` is `text[bounds[2 * i] .. bounds[2 * i + 1])`. Both are on the device. With no
// bounds, a job of Records::words gets the words of `size` bytes of text, which is aligned to 16.
struct DeviceSpans {
  const char* text = nullptr;  // aligned to 8 and padded; the block's, or what was made of it
  const std::uint32_t* bounds = nullptr;
  std::size_t size = 0;
};

// One thread calls it, for one block after another.
class DeviceFinder {
 public:
  virtual ~DeviceFinder() = default;

  // The most device memory that find() takes for a byte of block. Blocks are made smaller to suit,
  // though never smaller than one of the host's.
  virtual std::size_t scratch_per_byte() const = 0;
  // Calls `take` any number of times. It maps the spans on the finder's stream, and waits for that.
  virtual void find(const DeviceBlock& block,
                    const std::function<void(const DeviceSpans&)>& take) = 0;
  // For messages, during `take`: about where in the block this byte of the spans' text came from.
  virtual std::size_t block_offset_of(std::size_t text_offset) const { return text_offset; }
};

// The finder keeps the stream for all its work and memory.
using MakeDeviceFinder = std::function<std::unique_ptr<DeviceFinder>(Stream&)>;

// Records::lines.
std::unique_ptr<DeviceFinder> make_line_finder(Stream& stream);

}  // namespace gpumr::gpu
