#include "gpumr/host/spill/stored_run.hpp"

#include <fcntl.h>

#include <algorithm>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/base/wide_copy.hpp"
#include "gpumr/host/spill/frame.hpp"
#include "gpumr/host/spill/scratch_file.hpp"

namespace gpumr {

// One range. The frames' offsets are into `stored`.
struct StoredRun::Encoded {
  std::vector<Frame> frames;
  Buffer<char> stored;
  Buffer<char> coded;
  Buffer<char> first_key;
  Buffer<char> last_key;
  std::size_t value_bytes = 0;

  void fill(RunView records, std::size_t frame_bytes) {
    frames.clear();
    stored.clear();
    value_bytes = records.value_bytes;
    if (records.size == 0) return;
    first_key.clear();
    first_key.append(records.key(0));
    last_key.clear();
    last_key.append(records.key(records.size - 1));
    // Equal frames, so that the last is not a stub.
    const std::size_t target = records.bytes() / (records.bytes() / frame_bytes + 1);
    for (std::size_t begin = 0, end = 0; begin < records.size; begin = end) {
      while (end < records.size && records.slice(begin, end).bytes() < target) ++end;
      Frame& frame = frames.emplace_back();
      if (begin > 0) frame.lower = separator(records.key(begin - 1), records.key(begin)).view();
      frame.offset = stored.size();
      encode_frame(records.slice(begin, end), coded, stored);
      frame.stored_bytes = static_cast<std::uint32_t>(stored.size() - frame.offset);
      frame.bytes = static_cast<std::uint32_t>(records.slice(begin, end).bytes());
    }
  }
};

StoredRun::StoredRun(const Ranges& ranges, std::size_t frame_bytes, bool may_stay_resident,
                     Disk& disk, Context& context)
    : disk_(disk),
      disk_begin_(disk.end),
      index_(context.memory()),
      resident_lease_(context.memory()) {
  RangeReader<Encoded> reader(ranges, context, [&](std::size_t range, Run& run, Encoded& encoded) {
    ranges.load(range, run);
    encoded.fill(run.view(), frame_bytes);
  });
  Buffer<char> last_key;
  const MemoryBudget& budget = context.memory();
  while (Encoded* encoded = reader.next()) {
    value_bytes_ = encoded->value_bytes;
    if (encoded->frames.empty()) continue;
    if (!frames_.empty()) {
      encoded->frames.front().lower = separator(last_key.view(), encoded->first_key.view()).view();
    }
    std::swap(last_key, encoded->last_key);
    keep(*encoded, may_stay_resident && budget.available() > budget.limit() / 2, context);
  }
  context.record([&](Report& report) { report.spilled_bytes += disk_bytes_; });
}

void StoredRun::keep(Encoded& encoded, bool resident, Context& context) {
  const std::size_t bytes = encoded.stored.size();
  if (resident) {
    resident_.emplace_back().append(encoded.stored);
    resident_lease_.resize(resident_lease_.bytes() + bytes);
  } else {
    if (!disk_.file) disk_.file = open_scratch_file(context);
    disk_.file.write_at(encoded.stored.view(), disk_.end);
  }
  for (Frame& frame : encoded.frames) {
    if (resident) frame.resident = resident_.back().data() + frame.offset;
    frame.offset += disk_.end;
    bytes_ += frame.bytes;
    largest_frame_bytes_ = std::max<std::size_t>(largest_frame_bytes_, frame.bytes);
    index_.resize(index_.bytes() + sizeof(Frame) + frame.lower.size());
    frames_.push_back(std::move(frame));
  }
  if (!resident) {
    disk_.end += bytes;
    disk_bytes_ += bytes;
  }
}

StoredRun::~StoredRun() {
  if (disk_bytes_ == 0) return;
  // Where this fails, the space comes back when the job ends.
  fallocate(disk_.file.fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(disk_begin_), static_cast<off_t>(disk_bytes_));
}

std::pair<std::size_t, std::size_t> StoredRun::read(Text low, std::optional<Text> high,
                                                    Scratch& scratch, Run& decoded) const {
  if (frames_.empty()) return {0, 0};
  decoded.value_bytes = value_bytes_;
  const std::size_t start = decoded.size();
  // The first frame's bound is empty, so it is never above `low`.
  auto frame = std::ranges::upper_bound(frames_, low.view(), {}, &Frame::lower) - 1;
  const auto end =
      high ? std::ranges::lower_bound(frames_, high->view(), {}, &Frame::lower) : frames_.end();
  for (; frame < end; ++frame) {
    std::string_view stored(frame->resident, frame->resident != nullptr ? frame->stored_bytes : 0);
    if (stored.empty()) {
      scratch.stored.resize(frame->stored_bytes);
      stored = {scratch.stored.data(), disk_.file.read_at(scratch.stored, frame->offset)};
    }
    if (!decode_frame(stored, scratch.coded, decoded)) {
      throw Error(printable(disk_.file.name()) +
                  ": spilled data came back damaged; check that disk");
    }
  }
  const RunView added = decoded.view().slice(start, decoded.size());
  return {start + added.lower_bound(low), start + (high ? added.lower_bound(*high) : added.size)};
}

}  // namespace gpumr
