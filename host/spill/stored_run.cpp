#include "gpumr/host/spill/stored_run.hpp"

#include <algorithm>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/base/reusable.hpp"
#include "gpumr/host/base/wide_copy.hpp"
#include "gpumr/host/spill/frame.hpp"

namespace gpumr {
namespace {

// This much of a range's last key nearly always tells it from the next range's first.
constexpr std::size_t kLastKeyBytes = 256;

// How many records from the first it takes to reach `bytes`.
std::size_t records_for(RunView records, std::size_t bytes) {
  std::size_t low = 1;
  for (std::size_t high = records.size; low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (records.slice(0, middle).bytes() < bytes) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

struct EncodedRange {
  Buffer<char> frames;
  Run entries;            // the first has its whole key, since the range before is not known
  Buffer<char> last_key;  // up to kLastKeyBytes
  std::size_t value_bytes = 0;

  void fill(RunView records, std::size_t frame_bytes, Buffer<char>& scratch) {
    frames.clear();
    entries.clear();
    value_bytes = records.value_bytes;
    // Equal frames, so that the last is not a stub.
    const std::size_t target = records.bytes() / (records.bytes() / frame_bytes + 1) + 1;
    for (std::size_t begin = 0, end = 0; begin < records.size; begin = end) {
      end = begin + records_for(records.slice(begin, records.size), target);
      const RunView framed = records.slice(begin, end);
      const std::size_t start = frames.size();
      encode_frame(framed, scratch, frames);
      const StoredRun::FrameSize size{static_cast<std::uint32_t>(frames.size() - start),
                                      static_cast<std::uint32_t>(framed.bytes())};
      const Text first = framed.key(0);
      entries.append(begin == 0 ? first : separator(records.key(begin - 1), first), &size);
    }
    last_key.clear();
    if (records.size > 0) last_key.append(records.key(records.size - 1).substr(0, kLastKeyBytes));
  }
};

}  // namespace

StoredRun::StoredRun(const Ranges& ranges, std::size_t frame_bytes, bool may_stay_resident,
                     Spool::Disk& disk)
    : frames_(disk, may_stay_resident), index_(disk, may_stay_resident) {
  Reusable<Buffer<char>> scratch;
  RangeReader<EncodedRange> reader(ranges, disk.context,
                                   [&](std::size_t range, Run& run, EncodedRange& encoded) {
                                     ranges.load(range, run);
                                     encoded.fill(run.view(), frame_bytes, *scratch.borrow());
                                   });
  Run page;
  Buffer<char> last_key;
  while (EncodedRange* encoded = reader.next()) {
    value_bytes_ = encoded->value_bytes;
    frames_.append(encoded->frames.view());
    const RunView entries = encoded->entries.view();
    for (std::size_t at = 0; at < entries.size; ++at) {
      Text lower = entries.key(at);
      if (at == 0 && shared_prefix(last_key.view(), lower) < kLastKeyBytes) {
        lower = separator(last_key.view(), lower);
      }
      page.append(lower, entries.value_data(at));
      if (page.view().bytes() >= frame_bytes) add_page(page);
    }
    if (entries.size > 0) std::swap(last_key, encoded->last_key);
  }
  if (page.size() > 0) add_page(page);
  frames_.flush();
  index_.flush();
}

void StoredRun::add_page(Run& entries) {
  Buffer<char> scratch;
  Buffer<char> page;
  encode_frame(entries.view(), scratch, page);
  index_.append(page.view());
  page_offsets_.push_back(index_.size());
  cursor_bytes_ = std::max(cursor_bytes_, entries.view().bytes());
  entries.clear();
}

StoredRun::Cursor::Cursor(const StoredRun& run, Spool::Scratch& scratch)
    : run_(run), scratch_(scratch) {
  load_page();
}

void StoredRun::Cursor::advance() {
  offset_ += size().stored_bytes;
  if (++at_ == entries_.size()) load_page();
}

void StoredRun::Cursor::load_page() {
  entries_.clear();
  at_ = 0;
  if (next_page_ + 1 == run_.page_offsets_.size()) return;
  const std::uint64_t begin = run_.page_offsets_[next_page_++];
  run_.index_.read(begin, run_.page_offsets_[next_page_], scratch_, entries_);
}

}  // namespace gpumr
