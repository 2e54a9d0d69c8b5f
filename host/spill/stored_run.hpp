// A sorted run that has left its backend: its frames and an index of them, both spooled, so that it
// holds almost no memory whatever its size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpumr/host/backend/ranges.hpp"
#include "gpumr/host/spill/spool.hpp"

namespace gpumr {

class StoredRun {
 public:
  struct FrameSize {
    std::uint32_t stored_bytes;
    std::uint32_t bytes;  // decoded
  };

  // Goes through the index in order.
  class Cursor {
   public:
    Cursor(const StoredRun& run, Spool::Scratch& scratch);

    bool at_end() const { return at_ == entries_.size(); }
    // Above the keys of earlier frames, and not above this one's.
    Text lower() const { return entries_.view().key(at_); }
    FrameSize size() const { return entries_.view().value<FrameSize>(at_); }
    // Where the frame starts, or the last one ends.
    std::uint64_t offset() const { return offset_; }
    void advance();

   private:
    void load_page();

    const StoredRun& run_;
    Spool::Scratch& scratch_;
    Run entries_;
    std::size_t at_ = 0;
    std::size_t next_page_ = 0;
    std::uint64_t offset_ = 0;
  };

  StoredRun(const Ranges& ranges, std::size_t frame_bytes, bool may_stay_resident,
            Spool::Disk& disk);

  const Spool& frames() const { return frames_; }
  std::size_t value_bytes() const { return value_bytes_; }
  // The most memory that a Cursor holds.
  std::size_t cursor_bytes() const { return cursor_bytes_; }
  void free_disk() {
    frames_.free_disk();
    index_.free_disk();
  }

 private:
  void add_page(Run& entries);

  Spool frames_;
  Spool index_;  // frames too, called pages; a record is a frame's lower bound and its FrameSize
  std::vector<std::uint64_t> page_offsets_{0};
  std::size_t value_bytes_ = 0;
  std::size_t cursor_bytes_ = 0;
};

}  // namespace gpumr
