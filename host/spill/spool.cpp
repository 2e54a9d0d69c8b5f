#include "gpumr/host/spill/spool.hpp"

#include <fcntl.h>

#include <algorithm>

#include "gpumr/host/spill/frame.hpp"
#include "gpumr/host/spill/scratch_file.hpp"

namespace gpumr {
namespace {

// Large writes fill the page cache in large pages, which costs the kernel much less.
constexpr std::size_t kPendingBytes = 512 * kKiB;

}  // namespace

Spool::Spool(Disk& disk, bool may_stay_resident)
    : disk_(disk), may_stay_resident_(may_stay_resident), lease_(disk.context.memory()) {}

void Spool::free_disk() {
  for (const Extent& extent : extents_) {
    if (!extent.resident.empty()) continue;
    // Where this fails, the space comes back when the job ends.
    fallocate(disk_.file.fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(extent.file_offset),
              static_cast<off_t>(extent.end - extent.begin));
  }
}

void Spool::append(std::string_view frames) {
  if (pending_.size() + frames.size() > kPendingBytes) {
    keep(pending_.view());
    pending_.clear();
  }
  frames.size() > kPendingBytes ? keep(frames) : pending_.append(frames);
}

void Spool::flush() {
  keep(pending_.view());
  pending_ = {};
}

void Spool::keep(std::string_view bytes) {
  if (bytes.empty()) return;
  Context& context = disk_.context;
  Extent extent{flushed_bytes_, flushed_bytes_ + bytes.size(), disk_.end};
  if (may_stay_resident_ &&
      context.memory().available() > context.memory().limit() / 2 + bytes.size()) {
    extent.resident.append(bytes);
    lease_.resize(lease_.bytes() + bytes.size());
  } else {
    if (!disk_.file) disk_.file = open_scratch_file(context);
    disk_.file.write_at(bytes, disk_.end);
    disk_.end += bytes.size();
    context.record([&](Report& report) { report.spilled_bytes += bytes.size(); });
  }
  flushed_bytes_ = extent.end;
  Extent* last = extents_.empty() ? nullptr : &extents_.back();
  if (last != nullptr && last->resident.empty() && extent.resident.empty() &&
      last->file_offset + (last->end - last->begin) == extent.file_offset) {
    last->end = extent.end;
  } else {
    extents_.push_back(std::move(extent));
  }
}

// False if the file has become shorter.
bool Spool::copy_out(std::uint64_t begin, std::span<char> into) const {
  auto extent = std::ranges::upper_bound(extents_, begin, {}, &Extent::end);
  for (; !into.empty() && extent != extents_.end(); ++extent) {
    const std::span<char> part = into.first(std::min(into.size(), extent->end - begin));
    const std::uint64_t skipped = begin - extent->begin;
    if (!extent->resident.empty()) {
      extent->resident.view().copy(part.data(), part.size(), skipped);
    } else if (disk_.file.read_at(part, extent->file_offset + skipped) < part.size()) {
      return false;
    }
    begin += part.size();
    into = into.subspan(part.size());
  }
  if (!into.empty()) pending_.view().copy(into.data(), into.size(), begin - flushed_bytes_);
  return true;
}

void Spool::read(std::uint64_t begin, std::uint64_t end, Scratch& scratch, Run& run) const {
  scratch.stored.resize(end - begin);
  bool intact = copy_out(begin, scratch.stored);
  for (std::string_view frames = scratch.stored.view(); intact && !frames.empty();) {
    intact = take_frame(frames, scratch.coded, run);
  }
  if (intact) return;
  throw Error(printable(disk_.file.name()) + ": spilled data came back damaged; check that disk");
}

}  // namespace gpumr
