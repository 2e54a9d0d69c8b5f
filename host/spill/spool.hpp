// A sequence of frames that is written once, to memory or a scratch file, and then read anywhere.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gpumr/host/backend/run.hpp"
#include "gpumr/host/base/context.hpp"
#include "gpumr/host/base/file.hpp"

namespace gpumr {

class Spool {
 public:
  // The one file of many spools, opened when first needed. One thread at a time writes to them.
  struct Disk {
    Context& context;
    File file;
    std::uint64_t end = 0;
  };
  // A reading thread's.
  struct Scratch {
    Buffer<char> stored;
    Buffer<char> coded;
  };

  // With `may_stay_resident`, frames stay in memory while half the budget is free.
  Spool(Disk& disk, bool may_stay_resident);

  std::uint64_t size() const { return flushed_bytes_ + pending_.size(); }
  void append(std::string_view frames);
  // Writes out the last frames, which otherwise wait in a small buffer.
  void flush();
  // Gives its part of the file back to the file system, which may first write it out. Closing the
  // file is cheaper. The last call.
  void free_disk();

  // Appends the records of the frames from byte `begin` up to `end` to `run`, whose `value_bytes`
  // is set. Safe for many threads.
  void read(std::uint64_t begin, std::uint64_t end, Scratch& scratch, Run& run) const;

 private:
  struct Extent {
    std::uint64_t begin;  // in the spool
    std::uint64_t end;
    std::uint64_t file_offset;
    Buffer<char> resident;  // empty if it is in the file
  };

  void keep(std::string_view bytes);
  bool copy_out(std::uint64_t begin, std::span<char> into) const;

  Disk& disk_;
  bool may_stay_resident_;
  std::vector<Extent> extents_;
  std::uint64_t flushed_bytes_ = 0;
  Buffer<char> pending_;
  Lease lease_;
};

}  // namespace gpumr
