#include "gpumr/host/input/plain_file.hpp"

#include <algorithm>

#include "gpumr/host/input/long_record.hpp"

namespace gpumr {
namespace {

// The end of the room that is kept for the record which crosses into the next split.
constexpr std::size_t kSlackBytes = 4 * kKiB;
// The context on both sides, and an added LF.
constexpr std::size_t kMarginBytes = 2 * kCutContextBytes + 1;
constexpr std::size_t kCacheLineBytes = 64;
constexpr std::size_t kScanBytes = 64 * kKiB;

class RestReader final : public ByteReader {
 public:
  RestReader(const StoredFile& file, std::uint64_t offset) : file_(file), offset_(offset) {}

  std::size_t read(std::span<char> into) override {
    into = into.first(std::min<std::uint64_t>(into.size(), file_.size() - offset_));
    file_.read_exactly(into, offset_);
    offset_ += into.size();
    return into.size();
  }

 private:
  const StoredFile& file_;
  std::uint64_t offset_;
};

}  // namespace

PlainFile::PlainFile(StoredFile file, std::uint64_t text_begin, const InputFile& range,
                     const CutRule& rule, Context& context)
    : file_(std::move(file)), text_begin_(text_begin), rule_(rule), context_(context) {
  // The first record belongs to the range that holds byte 0, even if a byte-order mark is there.
  const auto in_text = [&](std::uint64_t offset) {
    return offset == 0 ? text_begin : std::min(std::max(offset, text_begin + 1), file_.size());
  };
  std::uint64_t begin = in_text(range.begin);
  end_ = std::max(begin, in_text(range.end));
  if (rule.prefer_line_ends) {
    begin = line_start(begin, end_);
    if (begin < end_) end_ = line_start(end_, file_.size());
  }
  next_ = {begin, begin};
  if (range.begin == 0 && range.end > 0) context.progress().input_bytes += text_begin;
}

PlainFile::Split PlainFile::claim(std::size_t room_bytes) {
  // No split is long enough to hide a record that is past the limit.
  const std::size_t bytes =
      std::min(std::max(room_bytes, kMarginBytes + 1) - kMarginBytes, rule_.max_record_bytes);
  Mark to{end_, end_};
  if (end_ - next_.at > bytes) {
    to.reach = std::max(next_.reach, next_.at + bytes);
    to.at = next_.at + bytes - std::min(bytes / 8, kSlackBytes);
    // The kernel copies fastest between addresses that are aligned alike.
    if (bytes > kSlackBytes) to.at -= (to.at - kCutContextBytes) % kCacheLineBytes;
  }
  return {std::exchange(next_, to), to};
}

PlainFile::SplitText PlainFile::read(const Split& split, std::span<char> room) const {
  const std::uint64_t begin = context_begin(split.from.at);
  const std::size_t bytes = std::min(split.to.reach + kCutContextBytes, file_.size()) - begin;
  SplitText result;
  if (bytes >= room.size()) {
    const auto storage = std::make_shared<Buffer<>>(bytes + 1);
    room = {storage->data(), bytes + 1};
    result.piece.storage = storage;
  }
  file_.read_exactly(room.first(bytes), begin);
  context_.progress().input_bytes += split.to.at - split.from.at;

  const Text text(room.data(), bytes);
  const auto cut_for = [&](const Mark& mark) {
    const auto line_end = rule_.prefer_line_ends
                              ? first_cut(kCutAtLines, text, mark.at - begin, mark.reach - begin)
                              : std::nullopt;
    return line_end ? line_end : first_cut(rule_, text, mark.at - begin, split.to.reach - begin);
  };
  const auto first = cut_for(split.from);
  if (!first) return {};
  auto last = cut_for(split.to);
  if (!last) {
    last = last_cut(rule_, text, *first, split.to.at - begin);
    result.tail = begin + *last;
  }
  result.piece.text = room.subspan(*first, *last - *first);
  result.piece.offset = begin + *first;
  result.piece.begins_mid_line = *first > 0 && !is_line_end(text[*first - 1]);
  result.piece.ends_file = begin + *last == file_.size();
  return result;
}

Piece PlainFile::read_tail(std::uint64_t offset) const {
  const std::uint64_t begin = context_begin(offset);
  ByteStream rest(std::make_unique<RestReader>(file_, begin));
  return read_long_record(rest, offset - begin, {file_.name(), offset}, rule_, context_);
}

std::uint64_t PlainFile::context_begin(std::uint64_t offset) const {
  return offset - std::min<std::uint64_t>(offset - text_begin_, kCutContextBytes);
}

// The first line start from `from` on, or `to` if there is none before it.
std::uint64_t PlainFile::line_start(std::uint64_t from, std::uint64_t to) const {
  if (from == text_begin_) return from;
  for (Buffer<> bytes; from < to; from += kScanBytes) {
    context_.cancel().check();
    const std::size_t positions = std::min<std::uint64_t>(kScanBytes, to - from);
    bytes.resize(positions + 1);
    file_.read_exactly(bytes, from - 1);
    if (const auto cut = first_cut(kCutAtLines, bytes.view(), 1, positions)) return from - 1 + *cut;
  }
  return to;
}

}  // namespace gpumr
