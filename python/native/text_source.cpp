#include "text_source.hpp"

#include <algorithm>

#include "gpumr/host/input/long_record.hpp"

namespace gpumr::python {
namespace {

class MemoryReader final : public ByteReader {
 public:
  explicit MemoryReader(Text text) : rest_(text.view()) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t bytes = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(bytes);
    return bytes;
  }

 private:
  std::string_view rest_;
};

// Threads claim work under the queue's lock, and copy it without.
class TextSource final : public BlockSource {
 public:
  TextSource(TextQueue& queue, std::optional<std::uint64_t> expected_bytes, const CutRule& rule,
             Context& context)
      : queue_(queue), expected_bytes_(expected_bytes), rule_(rule), context_(context) {
    context.progress().total_input_bytes = expected_bytes.value_or(0);
  }

  bool next(std::span<char> space, Block& block) override {
    space = space.first(std::min(space.size(), kGiB));  // offsets within a block have 32 bits
    block.text = {};
    block.segments.clear();
    block.storage.reset();
    block.begins_mid_line = block.ends_mid_line = false;
    const Poll check = [this] { context_.cancel().check(); };
    while (block.text.empty()) {
      check();
      Claim work;
      const auto take = [&](const std::shared_ptr<const TextColumn>& column) {
        work = claim(column, space.size());
        if (row_ < column->size()) return false;
        row_ = 0;
        return true;
      };
      if (!queue_.use_front(check, take)) return false;
      if (work.text.empty()) {
        block.text = work.column->copy(work.rows, work.offset, space.data(), block.segments);
      } else {
        copy_piece(work, space, block);
      }
    }
    context_.progress().input_bytes += block.text.size();
    return true;
  }

  const FileNames& file_names() const override { return names_; }
  std::optional<std::uint64_t> expected_bytes() const override { return expected_bytes_; }

 private:
  // Whole rows, or the bytes from `begin` to `end` of a text that is too long for a block.
  struct Claim {
    std::shared_ptr<const TextColumn> column;
    std::uint64_t offset = 0;
    TextColumn::Rows rows;
    Text text;
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  Claim claim(const std::shared_ptr<const TextColumn>& column, std::size_t room_bytes) {
    Claim work{column, offset_};
    if (within_ == 0) work.rows = column->fit(row_, room_bytes);
    if (work.rows.bytes > 0) {
      row_ = work.rows.end;
      offset_ += work.rows.bytes;
      return work;
    }
    work.text = column->text(row_).value_or(Text());
    work.begin = within_;
    work.end = within_ = next_cut(work.text, within_, room_bytes);
    offset_ += work.end - work.begin;
    if (within_ == work.text.size()) {
      within_ = 0;
      ++row_;
      ++offset_;
    }
    return work;
  }

  // The last cut that leaves room for an LF, or else the first after that.
  std::size_t next_cut(Text text, std::size_t begin, std::size_t room_bytes) const {
    const std::size_t to = begin + room_bytes - 1;
    if (to >= text.size()) return text.size();
    std::optional<std::size_t> cut;
    if (rule_.prefer_line_ends) cut = last_cut(kCutAtLines, text, (begin + to) / 2 + 1, to);
    if (!cut) cut = last_cut(rule_, text, begin + 1, to);
    if (cut) return *cut;
    const std::size_t limit = std::min(text.size(), to + rule_.max_record_bytes + kCutContextBytes);
    return first_cut(rule_, text, to + 1, limit).value_or(text.size());
  }

  void copy_piece(const Claim& work, std::span<char> space, Block& block) const {
    const Text text = work.text.substr(work.begin, work.end - work.begin);
    char* out = space.data();
    if (text.size() < space.size()) {
      std::ranges::copy(text, out);
    } else {
      // With the same bytes around it, this finds the same cut.
      const std::size_t lead_bytes = std::min(work.begin, kCutContextBytes);
      ByteStream in(std::make_unique<MemoryReader>(work.text.substr(work.begin - lead_bytes)));
      Piece piece = read_long_record(in, lead_bytes, {names_[0], work.offset}, rule_, context_);
      out = piece.text.data();
      block.storage = std::move(piece.storage);
    }
    const char last = text[text.size() - 1];
    block.text = {out, text.size() + (last == '\n' ? 0 : 1)};
    out[block.text.size() - 1] = '\n';
    block.segments.push_back({work.offset});
    block.begins_mid_line = work.begin > 0 && !is_line_end(work.text[work.begin - 1]);
    block.ends_mid_line = work.end < work.text.size() && !is_line_end(last);
    block.end_offset = work.offset + text.size();
  }

  TextQueue& queue_;
  const std::optional<std::uint64_t> expected_bytes_;
  const CutRule rule_;
  Context& context_;
  const FileNames names_{"texts"};

  // The first byte that is not claimed.
  std::size_t row_ = 0;
  std::size_t within_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace

std::unique_ptr<BlockSource> make_text_source(TextQueue& queue,
                                              std::optional<std::uint64_t> expected_bytes,
                                              const CutRule& rule, Context& context) {
  return std::make_unique<TextSource>(queue, expected_bytes, rule, context);
}

}  // namespace gpumr::python
