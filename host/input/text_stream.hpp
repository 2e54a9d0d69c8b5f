// Text that must be read in order: from a pipe, a decompressor or a converter.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/byte_stream.hpp"
#include "gpumr/host/input/cuts.hpp"
#include "gpumr/host/input/stored_file.hpp"

namespace gpumr {

// One thread at a time may use it. Any call may throw DecoderMustWait.
class TextStream {
 public:
  // Reads nothing yet. Stored bytes are added to `read_bytes`, unless that is null.
  TextStream(StoredFile file, std::string encoding, std::atomic<std::uint64_t>* read_bytes,
             Context& context);

  // UTF-8, after any byte-order mark.
  ByteStream& text();
  // As many records as fit in `room`, which may be none.
  Piece read_records(std::span<char> room, const CutRule& rule);
  // One record, of any length.
  Piece read_record(const CutRule& rule);

 private:
  enum class Stage : std::uint8_t { stored, decompressed, converted, ready };

  Piece advance(Piece piece);

  std::string name_;
  std::string encoding_;
  Context& context_;
  ByteStream bytes_;
  Stage stage_ = Stage::stored;
  std::uint64_t offset_ = 0;
  bool mid_line_ = false;
};

}  // namespace gpumr
