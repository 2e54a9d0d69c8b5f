#include "gpumr/host/streaming/groups.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstring>
#include <ranges>

namespace gpumr::streaming {
namespace {

// What next_lines() gathers, and the least that it passes on without a copy.
constexpr std::size_t kJoinedBytes = 128 * kKiB;
constexpr std::size_t kDirectBytes = 16 * kKiB;
// A range's repeats are written out while that leaves it under this many times its size.
constexpr std::size_t kMostGrowth = 2;
constexpr std::size_t kMostInlineRepeatBytes = kKiB;
// Enough to even out groups of unlike size; each share costs a search of the ranges.
constexpr std::size_t kSharesPerWorker = 8;

// Repeats the last `bytes` of the text until they are there `times` times.
void repeat_end(Buffer<char>& text, std::size_t bytes, std::size_t times) {
  const std::size_t total = bytes * times;
  char* first = text.extend(total - bytes) - bytes;
  for (; bytes < total; bytes *= 2)
    std::memcpy(first + bytes, first, std::min(bytes, total - bytes));
}

}  // namespace

void GroupReader::Decoded::fill(Run& run, const RecordDecoder& decoder) {
  text.clear();
  pieces.clear();
  const RunView records = run.view();
  for (std::size_t begin = 0; begin < records.size;) {
    const int group = decoder.group(records.key(begin));
    const std::size_t end = *std::ranges::partition_point(
        std::views::iota(begin, records.size),
        [&](std::size_t at) { return decoder.group(records.key(at)) == group; });
    const RunView slice = records.slice(begin, end);
    decoder.prepare({run.keys.data() + records.offsets[begin], slice.key_bytes()});
    add_group(group, slice, kMostGrowth * records.bytes(), decoder);
    begin = end;
  }
}

void GroupReader::Decoded::add_group(int group, RunView records, std::size_t most_bytes,
                                     const RecordDecoder& decoder) {
  Piece open{group, text.size(), 0, 1, 0};
  const auto close = [&](std::size_t end) {
    open.end = end;
    if (open.records > 0) pieces.push_back(open);
  };
  for (std::size_t at = 0; at < records.size; ++at) {
    const std::size_t begin = text.size();
    decoder.append(records.key(at), text);
    const std::uint64_t times = records.value(at);
    if (times > 1) {
      const std::size_t bytes = text.size() - begin;
      if (times * bytes > kMostInlineRepeatBytes || text.size() > most_bytes) {
        close(begin);
        pieces.push_back({group, begin, text.size(), times, times});
        open = {group, text.size(), 0, 1, 0};
        continue;
      }
      repeat_end(text, bytes, times);
    }
    open.records += times;
  }
  close(text.size());
}

GroupReader::GroupReader(const Ranges& ranges, std::size_t first, unsigned loaders,
                         const RecordDecoder& decoder, Context& context)
    : reader_(first, ranges.size(), loaders, context,
              [&](std::size_t range, Run& run, Decoded& decoded) {
                ranges.load(range, run);
                decoded.fill(run, decoder);
              }) {}

const GroupReader::Piece* GroupReader::peek() {
  while (decoded_ == nullptr || next_piece_ == decoded_->pieces.size()) {
    next_piece_ = 0;
    decoded_ = reader_.next();
    if (decoded_ == nullptr) return nullptr;
  }
  return &decoded_->pieces[next_piece_];
}

int GroupReader::seek(int group) {
  group_ = group;
  records_ = owed_.times = 0;
  for (; const Piece* piece = peek(); ++next_piece_) {
    if (piece->group >= group) return piece->group;
  }
  return INT_MAX;
}

std::optional<Stretch> GroupReader::next_stretch() {
  const Piece* piece = peek();
  if (piece == nullptr || piece->group != group_) return std::nullopt;
  ++next_piece_;
  records_ += piece->records;
  return Stretch{decoded_->text.view().substr(piece->begin, piece->end - piece->begin),
                 piece->times};
}

std::string_view GroupReader::next_lines() {
  joined_.clear();
  while (joined_.size() < kJoinedBytes) {
    if (owed_.times == 0) owed_ = next_stretch().value_or(owed_);
    if (owed_.times == 0) break;
    const std::size_t bytes = owed_.lines.size();
    if (bytes >= kDirectBytes) {
      if (!joined_.empty()) break;
      --owed_.times;
      return owed_.lines;
    }
    const auto times = std::min<std::uint64_t>(owed_.times, kJoinedBytes / bytes);
    joined_.append(owed_.lines);
    repeat_end(joined_, bytes, times);
    owed_.times -= times;
  }
  return joined_.view();
}

GroupSchedule::GroupSchedule(const Ranges& ranges, int groups, const RecordDecoder& decoder,
                             unsigned most_workers, Context& context)
    : ranges_(ranges),
      groups_(groups),
      decoder_(decoder),
      context_(context),
      at_once_(ranges_at_once(ranges, context)),
      workers_(std::min({at_once_, most_workers, static_cast<unsigned>(groups)})),
      shares_(workers_ <= 1 ? workers_
                            : std::min<std::size_t>(groups, workers_ * kSharesPerWorker)),
      memory_(context.memory(), at_once_ * kRangeWorkFactor * ranges.largest_range_bytes()) {}

int GroupSchedule::first_group(std::size_t share) const {
  return static_cast<int>(share * groups_ / shares_);
}

// For each share, the range at which its records start.
// Ranges tell their keys only by being loaded, so the searches share what they learn.
std::vector<std::size_t> GroupSchedule::find_starts() const {
  std::vector<std::size_t> starts(shares_);
  std::vector<std::atomic<int>> groups_reached(ranges_.size());  // 0 until it is known
  std::atomic<std::size_t> next_share = 1;
  context_.run_workers(shares_ > 1 ? workers_ : 0, [&](unsigned /*worker*/) {
    Run run;
    // One more than the last group of this range, or of the first after it that is not empty.
    const auto reached = [&](std::size_t range) {
      for (std::size_t at = range; groups_reached[range] == 0; ++at) {
        context_.cancel().check();
        if (at == ranges_.size()) return groups_reached[range] = INT_MAX;
        ranges_.load(at, run);
        if (run.size() > 0)
          groups_reached[range] = decoder_.group(run.view().key(run.size() - 1)) + 1;
      }
      return groups_reached[range].load();
    };
    for (std::size_t share = next_share++; share < shares_; share = next_share++) {
      starts[share] = *std::ranges::partition_point(
          std::views::iota(std::size_t{0}, ranges_.size()),
          [&](std::size_t range) { return reached(range) <= first_group(share); });
    }
  });
  return starts;
}

void GroupSchedule::run(bool visits_empty_groups, const Visit& visit) {
  if (shares_ == 0) return;
  const std::vector<std::size_t> starts = find_starts();
  std::atomic<std::size_t> next_share = 0;
  context_.run_workers(workers_, [&](unsigned worker) {
    for (std::size_t share = next_share++; share < shares_; share = next_share++) {
      GroupReader reader(ranges_, starts[share], at_once_ / workers_, decoder_, context_);
      const int end = first_group(share + 1);
      for (int group = first_group(share); group < end;) {
        context_.cancel().check();
        const int next = reader.seek(group);
        if (next == group || visits_empty_groups) {
          visit(group, next != group, reader, worker);
          ++group;
        } else {
          group = next;
        }
      }
    }
  });
}

}  // namespace gpumr::streaming
