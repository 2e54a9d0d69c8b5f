// Input, cut so that each piece can be mapped alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpumr/kernels/byte_job.hpp"

namespace gpumr {

using FileNames = std::vector<std::string>;

struct Block {
  // Whole records, followed by kPaddingBytes. Never empty, and always ends in LF: one is added to a
  // file or a cut that ends otherwise. So blocks can be joined in any order.
  Text text;
  std::vector<Segment> segments;  // several where small files share the block

  // Set where a line goes on in another block of the same file. That block's first segment then has
  // this block's `end_offset` as its `file_offset`.
  bool begins_mid_line = false;
  bool ends_mid_line = false;
  std::uint64_t end_offset = 0;  // in the last segment's file

  // Holds `text` if a record made it too long for the space that the caller offered.
  std::shared_ptr<void> storage;
};

class BlockSource {
 public:
  virtual ~BlockSource() = default;

  // Reads some unread block, into `space` if it fits; kPaddingBytes follow `space`. Returns false
  // when none is left. Many threads call it at once, each reusing its own Block.
  virtual bool next(std::span<char> space, Block& block) = 0;
  virtual const FileNames& file_names() const = 0;
  // About how much text there is after decompression; nothing for a pipe.
  virtual std::optional<std::uint64_t> expected_bytes() const = 0;
};

// Throws the Error for a fault at this byte of the file.
[[noreturn]] void throw_fault(Fault fault, const Position& where);

// Where a byte of a block came from.
inline Position position_in(std::span<const Segment> segments, std::size_t block_offset,
                            const FileNames& names) {
  const Segment& segment = segment_at(segments.data(), segments.size(), block_offset);
  return {names[segment.file], segment.file_offset + (block_offset - segment.block_offset),
          segment.file};
}

}  // namespace gpumr
