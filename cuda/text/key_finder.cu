#include <algorithm>
#include <vector>

#include "gpumr/cuda/algorithms.hpp"
#include "gpumr/cuda/launch.cuh"
#include "gpumr/cuda/text/device_pass.hpp"
#include "gpumr/cuda/text/key_finder.hpp"
#include "gpumr/host/base/buffer.hpp"

namespace gpumr::gpu {
namespace {

using Take = std::function<void(const DeviceSpans&)>;

// Upper bounds for a byte that reaches the tokenizer: ΐ folds to three times its size and then gets
// its kTokenEnd, and a byte may give a line and an n-gram, with two bounds each, and a place.
constexpr std::size_t kTextPerByte = 4;
constexpr std::size_t kIndexPerByte = 5 * sizeof(std::uint32_t) + 1;

// The line finder takes kTokenEnd for a line end, and with a kLineEnd after it for a CRLF. So its
// lines are the tokens, and also empty ones that end in a kLineEnd alone.
GPUMR_DEVICE bool starts_ngram(const DeviceSpans& lines, std::size_t first, std::size_t n) {
  if (first + n > lines.size) return false;
  for (std::size_t at = first; at < first + n; ++at) {
    if (lines.text[lines.bounds[2 * at + 1]] != kTokenEnd) return false;
    if (at > first && lines.bounds[2 * at] != lines.bounds[2 * at - 1] + 1) return false;
  }
  return true;
}

// Puts spaces between the tokens of `text`, so that each n-gram is a slice of it.
DeviceArray<std::uint32_t> join_ngrams(Stream& stream, char* text, const DeviceSpans& lines,
                                       std::size_t n) {
  const DeviceArray<std::uint32_t> counts(stream, lines.size + 1);
  std::uint32_t* const before = counts.data();
  for_each_index(stream, counts.size(), [=] __device__(std::size_t at) {
    before[at] = starts_ngram(lines, at, n) ? 1 : 0;
  });
  exclusive_sum(stream, before, counts.size());

  DeviceArray<std::uint32_t> found(stream, 2 * std::size_t{stream.read(before + lines.size)});
  std::uint32_t* const bounds = found.data();
  for_each_index(stream, lines.size, [=] __device__(std::size_t at) {
    if (n > 1) text[lines.bounds[2 * at + 1]] = ' ';
    const std::size_t place = before[at];
    if (before[at + 1] == place) return;
    bounds[2 * place] = lines.bounds[2 * at];
    bounds[2 * place + 1] = lines.bounds[2 * (at + n) - 1];
  });
  return found;
}

class KeyFinder final : public DeviceFinder {
 public:
  KeyFinder(Stream& stream, const KeyRules& rules)
      : stream_(stream), rules_(rules), lines_(make_line_finder(stream)) {
    for (const Pass& pass : rules.plan().passes) {
      passes_.push_back(make_device_pass(stream, pass));
      if (const auto* fields = std::get_if<PickFields>(&pass)) repeats_ = fields->repeats;
    }
  }

  std::size_t scratch_per_byte() const override {
    std::size_t most = rules_.plan().records == Records::words ? 0 : kIndexPerByte;
    for (const auto& pass : passes_) most = std::max(most, pass->scratch_per_byte() + kTextPerByte);
    return (most + kTextPerByte) * repeats_;
  }

  void find(const DeviceBlock& block, const Take& take) override {
    block_ = block;
    find_in(block.parts, take);
  }

  // The backend has met a key over the limit, and passes keep no way back to the block.
  std::size_t block_offset_of(std::size_t /*text_offset*/) const override { throw_first_fault(); }

 private:
  void find_in(std::span<const BlockPart> parts, const Take& take) {
    Text text(block_.text + parts.front().begin, parts.back().end - parts.front().begin);
    const bool may_outgrow = text.size() * repeats_ * kTextPerByte > kLargestMadeBytes;
    if (may_outgrow && parts.size() > 1 && !passes_.empty()) {
      find_in(parts.first(parts.size() / 2), take);
      return find_in(parts.subspan(parts.size() / 2), take);
    }
    Tally tally;
    DeviceArray<char> made;
    for (const auto& pass : passes_) {
      made = pass->rewrite(text, tally);
      if (tally.fault != Fault::none) throw_first_fault();
      text = Text(made.data(), made.size());
      if (text.empty()) break;
    }
    rules_.add_lines(tally);
    if (text.empty()) return;

    if (rules_.plan().records == Records::words) return take({text.data(), nullptr, text.size()});
    const DeviceBlock last{text.data(), static_cast<std::uint32_t>(text.size())};
    lines_->find(last, [&](const DeviceSpans& lines) {
      if (rules_.plan().records == Records::lines) return take(lines);
      const auto bounds = join_ngrams(stream_, made.data(), lines, rules_.plan().ngram);
      take({text.data(), bounds.data(), bounds.size() / 2});
    });
  }

  // The device only tells that there is a fault. The CPU finds it again and names its place, so
  // the message is the same on both.
  [[noreturn]] void throw_first_fault() const {
    const auto finder = rules_.make_finder();
    Buffer<char> text;
    for (const BlockPart& part : block_.parts) {
      text.resize(part.end - part.begin);
      stream_.download(text.data(), block_.text + part.begin, text.size());
      Block copy{text.view()};
      for (Segment segment : block_.segments) {
        if (segment.block_offset < part.begin || segment.block_offset >= part.end) continue;
        segment.block_offset -= part.begin;
        copy.segments.push_back(segment);
      }
      finder->find(copy, [](const Spans& /*keys*/) {});
    }
    throw Error("the GPU found a fault in the input that the CPU does not; use --backend cpu");
  }

  Stream& stream_;
  const KeyRules& rules_;
  std::unique_ptr<DeviceFinder> lines_;
  std::vector<std::unique_ptr<DevicePass>> passes_;
  DeviceBlock block_;        // during find()
  std::size_t repeats_ = 1;  // how many times over the tokenizer may see a byte
};

}  // namespace

std::unique_ptr<DeviceFinder> make_key_finder(Stream& stream, const KeyRules& rules) {
  return std::make_unique<KeyFinder>(stream, rules);
}

}  // namespace gpumr::gpu
