#include <gtest/gtest.h>

#include "gpumr/cuda/text/key_finder.hpp"
#include "gpumr/kernels/words.hpp"
#include "gpumr/tests/text/count_keys.hpp"
#include "gpumr/tests/text/on_backend.hpp"

namespace gpumr::testing {
namespace {

struct JoinedBlocks {
  std::string text;
  std::vector<Segment> segments;
  std::vector<gpu::BlockPart> parts;

  explicit JoinedBlocks(const std::vector<Block>& blocks) {
    for (const Block& block : blocks) {
      const auto begin = static_cast<std::uint32_t>(text.size());
      text += block.text.view();
      parts.push_back({begin, static_cast<std::uint32_t>(text.size())});
      for (const Segment& segment : block.segments) {
        segments.emplace_back(segment).block_offset += begin;
      }
    }
  }
};

void count_spans(const gpu::Stream& stream, const gpu::DeviceSpans& keys, KeyCounts& counts) {
  if (keys.size == 0) return;
  if (keys.bounds == nullptr) {
    std::string text(keys.size, '\0');
    stream.download(text.data(), keys.text, text.size());
    for (const Text word : words(text)) ++counts[word.str()];
    return;
  }
  std::vector<std::uint32_t> bounds(2 * keys.size);
  stream.download(bounds.data(), keys.bounds, bounds.size() * sizeof(bounds[0]));
  std::string text(bounds.back(), '\0');
  stream.download(text.data(), keys.text, text.size());
  const Spans spans{text, bounds.data(), keys.size};
  for (std::size_t at = 0; at < spans.size; ++at) ++counts[spans[at].str()];
}

}  // namespace

std::string backend_problem() {
  int count = 0;
  return gpu::count_devices(count);
}

// It also holds the finder to the memory that it asks for.
KeyCounts map_blocks(const KeyRules& rules, const std::vector<Block>& blocks) {
  constexpr std::size_t kSmallArraysBytes = 64 * kKiB;
  if (blocks.empty()) return {};
  const JoinedBlocks joined(blocks);
  gpu::Device device({});
  gpu::Stream stream(device);
  const auto finder = gpu::make_key_finder(stream, rules);
  const gpu::DeviceArray<char> text(stream, std::span(joined.text));
  const std::size_t allowed_bytes =
      device.peak_bytes() + kSmallArraysBytes + finder->scratch_per_byte() * text.size();
  KeyCounts counts;
  finder->find({text.data(), joined.parts.back().end, joined.segments, joined.parts},
               [&](const gpu::DeviceSpans& keys) { count_spans(stream, keys, counts); });
  EXPECT_LE(device.peak_bytes(), allowed_bytes);
  return counts;
}

}  // namespace gpumr::testing
