#include "gpumr/host/input/long_record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "gpumr/host/input/reservation.hpp"

namespace gpumr {
namespace {

constexpr std::size_t kLeastStepBytes = kKiB;
constexpr std::size_t kMostStepBytes = 256 * kKiB;
constexpr std::size_t kMostDelimiterBytes = 2;

struct Storage {
  explicit Storage(MemoryBudget& budget) : memory(budget, MemoryBudget::kLongRecordShare) {}

  Reservation memory;
  Buffer<> bytes;
};

class RecordReader {
 public:
  RecordReader(ByteStream& in, std::size_t lead_bytes, const Position& where, const CutRule& rule,
               Context& context)
      : in_(in), lead_bytes_(lead_bytes), where_(where), rule_(rule), context_(context) {}

  Piece read() {
    std::size_t cut = 0;
    try {
      cut = read_to_cut();
    } catch (const DecoderMustWait&) {
      if (dropped_ > 0) check_length(length_at(bytes_.size()));
      in_.unread(bytes_.view());
      throw;
    }
    check_length(length_at(cut) - delimiter_bytes(bytes_.view().substr(0, cut)));
    in_.unread(bytes_.view().substr(cut));
    storage_->memory.shrink(bytes_.size());
    return {.text = {bytes_.data() + lead_bytes_, cut - lead_bytes_},
            .offset = where_.offset,
            .begins_mid_line = lead_bytes_ > 0 && !is_line_end(bytes_[lead_bytes_ - 1]),
            .ends_file = cut == bytes_.size(),
            .storage = storage_};
  }

 private:
  std::size_t length_at(std::size_t at) const { return dropped_ + at - lead_bytes_; }

  std::size_t read_to_cut() {
    for (std::size_t from = lead_bytes_ + 1;;) {
      const bool at_end = !read_more();
      if (at_end && bytes_.size() < from) return bytes_.size();
      const std::size_t to = bytes_.size() - (at_end ? 0 : kCutContextBytes);
      if (const auto cut = first_cut(rule_, bytes_.view(), from, to)) return *cut;
      from = to + 1;
      const std::size_t least_length = length_at(to) - kMostDelimiterBytes;
      if (least_length > rule_.max_record_bytes) check_length(least_length);
      if (least_length > storage_->memory.share_bytes()) from -= drop_front();
    }
  }

  // Returns false if the stream ended.
  bool read_more() {
    context_.cancel().check();
    const std::size_t held = bytes_.size();
    const std::size_t step = std::clamp(held + dropped_, kLeastStepBytes, kMostStepBytes);
    // A reservation must cover the longest record, so lesser ones do without, within a bound.
    const std::size_t unreserved = storage_->memory.share_bytes() / 4 / context_.threads();
    while (held + step > unreserved && !storage_->memory.try_grow(rule_.max_record_bytes)) {
      context_.cancel().poll({}, kRetryMilliseconds);
    }
    storage_->memory.use(held + step);
    bytes_.reserve(held + step);
    bytes_.extend(in_.fill({bytes_.end(), step}));
    return bytes_.size() == held + step;
  }

  // A record that cannot fit is read on only to measure it, for the message.
  std::size_t drop_front() {
    constexpr std::size_t kKeptBytes = 2 * kCutContextBytes;
    const std::size_t dropped = bytes_.size() - kKeptBytes;
    std::memmove(bytes_.data(), bytes_.data() + dropped, kKeptBytes);
    bytes_.resize(kKeptBytes);
    dropped_ += dropped;
    return dropped;
  }

  std::size_t delimiter_bytes(std::string_view text) const {
    if (text.size() + dropped_ == lead_bytes_) return 0;
    if (text.ends_with("\r\n")) return 2;
    return (rule_.is_cut != nullptr ? is_space(text.back()) : is_line_end(text.back())) ? 1 : 0;
  }

  void check_length(std::size_t length) const {
    // A record with a key's limit is a key.
    const std::size_t share = rule_.max_record_bytes == kMaxKeyBytes
                                  ? MemoryBudget::kKeyShare
                                  : MemoryBudget::kLongRecordShare;
    if (length <= std::min(rule_.max_record_bytes, context_.memory().limit() / share)) return;
    const std::string what = fmt::format("{}: the {} at byte {}", printable(where_.file.view()),
                                         rule_.record_name, where_.offset);
    if (length > rule_.max_record_bytes) {
      throw Error(fmt::format("{} is longer than the limit of {}; check that the file is text",
                              what, readable_size(rule_.max_record_bytes)));
    }
    context_.memory().require(length, share, what);
  }

  ByteStream& in_;
  std::size_t lead_bytes_;
  Position where_;
  const CutRule& rule_;
  Context& context_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>(context_.memory());
  Buffer<>& bytes_ = storage_->bytes;
  std::size_t dropped_ = 0;
};

}  // namespace

Piece read_long_record(ByteStream& in, std::size_t lead_bytes, const Position& where,
                       const CutRule& rule, Context& context) {
  return RecordReader(in, lead_bytes, where, rule, context).read();
}

}  // namespace gpumr
