// A sorted run that has left its backend: frames, in memory or in a scratch file, and their index.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpumr/host/backend/ranges.hpp"
#include "gpumr/host/base/context.hpp"
#include "gpumr/host/base/file.hpp"

namespace gpumr {

class StoredRun {
 public:
  struct Frame {
    std::string lower;               // above the keys of earlier frames, and not above its own
    const char* resident = nullptr;  // or else it is at `offset` in the file
    std::uint64_t offset = 0;
    std::uint32_t stored_bytes = 0;
    std::uint32_t bytes = 0;  // decoded
  };
  struct Scratch {
    Buffer<char> stored;
    Buffer<char> coded;
  };
  // The one file of a job's runs, opened when first needed. One run is written at a time.
  struct Disk {
    File file;
    std::uint64_t end = 0;
  };

  // With `may_stay_resident`, frames stay in memory while half the budget is free.
  StoredRun(const Ranges& ranges, std::size_t frame_bytes, bool may_stay_resident, Disk& disk,
            Context& context);
  StoredRun(const StoredRun&) = delete;
  StoredRun& operator=(const StoredRun&) = delete;
  // Gives its part of the file back to the file system.
  ~StoredRun();

  const std::deque<Frame>& frames() const { return frames_; }
  std::uint64_t bytes() const { return bytes_; }
  std::size_t largest_frame_bytes() const { return largest_frame_bytes_; }
  std::size_t index_bytes() const { return index_.bytes(); }

  // Appends frames to `decoded`, and says where in it the records from `low` up to `high` are.
  std::pair<std::size_t, std::size_t> read(Text low, std::optional<Text> high, Scratch& scratch,
                                           Run& decoded) const;

 private:
  struct Encoded;
  void keep(Encoded& encoded, bool resident, Context& context);

  Disk& disk_;
  std::uint64_t disk_begin_;
  std::uint64_t disk_bytes_ = 0;
  std::deque<Frame> frames_;
  std::vector<Buffer<char>> resident_;
  std::uint64_t bytes_ = 0;
  std::size_t largest_frame_bytes_ = 0;
  std::size_t value_bytes_ = 0;
  Lease index_;
  Lease resident_lease_;
};

}  // namespace gpumr
