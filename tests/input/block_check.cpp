#include "gpumr/tests/input/block_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/kernels/text/token_text.hpp"

namespace gpumr::testing {
namespace {

// After a space, but not if an 'x' is the farthest byte that may be seen to the right. The left
// matters only where it allows more cuts, as a piece's start hides what is before it.
bool is_fussy_cut(Text text, std::size_t at) {
  const std::size_t last = at + kCutContextBytes - 1;
  if (last < text.size() && text[last] == 'x') return false;
  return is_space(text[at - 1]) || (at >= kCutContextBytes && text[at - kCutContextBytes] == 'y');
}

std::size_t text_begin(const std::string& text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

bool is_mid_line(const std::string& text, std::size_t at) {
  return at > text_begin(text) && at < text.size() && !is_line_end(text[at - 1]);
}

bool is_allowed_cut(const std::string& text, std::size_t at, const CutRule& rule) {
  if (at == text.size()) return true;
  if (is_line_end(text[at - 1])) return text.compare(at - 1, 2, "\r\n") != 0;
  return rule.is_cut != nullptr && rule.is_cut(text, at);
}

using Spans = std::multimap<std::size_t, std::size_t>;

std::string check_block(const ReadBlock& read, const std::vector<std::string>& texts,
                        const CutRule& rule, std::vector<Spans>& spans) {
  const Block& block = read.block;
  std::string expected;
  for (const Segment& segment : block.segments) {
    const std::string& text = texts.at(segment.file);
    const bool is_last = &segment == &block.segments.back();
    const std::size_t begin = segment.file_offset;
    const std::size_t end = is_last ? block.end_offset : text.size();
    if (begin >= end || end > text.size()) return "a segment is empty or outside its file";
    if (segment.block_offset != expected.size()) return "wrong block_offset";
    if (is_mid_line(text, begin) != (expected.empty() && block.begins_mid_line)) {
      return "wrong begins_mid_line";
    }
    if (is_last && is_mid_line(text, end) != block.ends_mid_line) return "wrong ends_mid_line";
    if (!is_allowed_cut(text, end, rule)) return fmt::format("{} is not a cut", end);
    expected += text.substr(begin, end - begin);
    if (expected.back() != '\n') expected += '\n';
    spans[segment.file].emplace(begin, end);
  }
  return !expected.empty() && read.text == expected ? "" : "wrong text";
}

}  // namespace

const std::vector<CutRule>& sample_rules() {
  static const std::vector<CutRule> rules{kCutAtLines,
                                          kCutAtWords,
                                          {.is_cut = kCutAtWords.is_cut, .prefer_line_ends = true},
                                          {.is_cut = is_fussy_cut},
                                          {.is_cut = is_fussy_cut, .prefer_line_ends = true}};
  return rules;
}

std::vector<ReadBlock> read_blocks(BlockSource& source, Context& context,
                                   const std::vector<std::size_t>& space_sizes, unsigned threads) {
  std::vector<ReadBlock> blocks;
  std::mutex mutex;
  context.run_workers(threads, [&](std::size_t turn) {
    for (Block block;; ++turn) {
      const std::string guard(kPaddingBytes, '#');
      Buffer<> space(space_sizes[turn % space_sizes.size()]);
      guard.copy(space.end(), guard.size());
      if (!source.next(space, block)) break;
      const bool in_space = block.text.begin() >= space.begin() && block.text.end() <= space.end();
      if (in_space == (block.storage != nullptr) ||
          in_space != (block.text.size() <= space.size()) ||
          guard.compare(0, guard.size(), space.end(), guard.size()) != 0) {
        throw Error("the source did not keep to its space");
      }
      ReadBlock read{block.text.str(), block, in_space};
      read.block.storage.reset();
      const std::scoped_lock lock(mutex);
      blocks.push_back(std::move(read));
    }
  });
  return blocks;
}

std::string check_blocks(const std::vector<ReadBlock>& blocks,
                         const std::vector<std::string>& texts, const CutRule& rule) {
  std::vector<Spans> spans(texts.size());
  for (const ReadBlock& read : blocks) {
    const std::string problem = check_block(read, texts, rule, spans);
    if (!problem.empty()) return fmt::format("{}: \"{}\"", problem, printable(read.text, 100));
  }
  for (std::size_t file = 0; file < texts.size(); ++file) {
    std::size_t next = text_begin(texts[file]);
    spans[file].emplace(texts[file].size(), 0);
    for (const auto& [begin, end] : spans[file]) {
      if (begin != next) return fmt::format("file {} jumps from {} to {}", file, next, begin);
      next = end;
    }
  }
  return "";
}

}  // namespace gpumr::testing
