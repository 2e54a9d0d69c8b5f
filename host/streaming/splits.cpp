#include "gpumr/host/streaming/splits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "gpumr/host/input/file_source.hpp"
#include "gpumr/host/input/stored_file.hpp"
#include "gpumr/host/streaming/lines.hpp"

namespace gpumr::streaming {
namespace {

// A last split may be this much larger than the others.
constexpr double kSplitSlop = 1.1;
constexpr std::uint64_t kMostSplits = 1'000'000;
constexpr std::size_t kSplitReadBytes = 128 * kKiB;
constexpr std::size_t kMostOffsetDigits = 20;

void append_offset(std::uint64_t offset, Buffer<char>& text) {
  char* digits = text.extend(kMostOffsetDigits);
  text.resize(std::to_chars(digits, text.end(), offset).ptr - text.data());
}

}  // namespace

std::string Split::name() const {
  std::string path = display_name(file->path);
  if (start == 0 && is_last) return path;
  return fmt::format("{}, bytes {} to {}", path, start, start + length);
}

std::vector<Split> plan_splits(const std::vector<InputFile>& files, const SplitRules& rules,
                               const Context& context) {
  std::vector<Split> wholes;
  std::uint64_t total_bytes = 0;
  for (const InputFile& file : files) {
    wholes.push_back({.file = &file, .length = stored_size(file).value_or(0)});
    total_bytes += wholes.back().length;
  }
  const std::uint64_t wished_bytes = total_bytes / std::max<std::uint64_t>(rules.tasks, 1);
  const std::uint64_t bytes =
      std::max({std::uint64_t{1}, rules.least_bytes, std::min(wished_bytes, rules.block_bytes)});
  if (total_bytes / bytes > kMostSplits) {
    throw UsageError(fmt::format(
        "splits of {} would make more than the limit of {} map tasks; lower mapreduce.job.maps, or "
        "raise mapreduce.input.fileinputformat.split.minsize",
        readable_size(bytes), kMostSplits));
  }
  const auto is_large = [bytes](const Split& split) {
    return static_cast<double>(split.length) / static_cast<double>(bytes) > kSplitSlop;
  };
  std::vector<Split> splits;
  for (Split rest : wholes) {
    const bool is_cut = is_large(rest) && is_splittable(*rest.file, context);
    for (; is_cut && is_large(rest); rest.start += bytes, rest.length -= bytes) {
      splits.push_back({rest.file, rest.start, bytes, false});
    }
    splits.push_back(rest);
  }
  std::ranges::sort(splits, [](const Split& a, const Split& b) {
    return std::tie(b.length, a.file, a.start) < std::tie(a.length, b.file, b.start);
  });
  return splits;
}

void read_split(const Split& split, const std::optional<std::string>& offset_separator,
                Context& context, const std::function<bool(Text lines)>& take) {
  InputFile file = *split.file;
  if (split.start > 0) file.begin = split.start + 1;
  if (!split.is_last) file.end = split.start + split.length + 1;
  const auto source = make_file_source({file}, kCutAtLines, context);
  const std::size_t tuned = context.tuning().block_bytes;
  Buffer<char> space(tuned != 0 ? tuned : kSplitReadBytes);
  Buffer<char> rewritten;
  LineFinder finder;
  bool at_line_one = split.start == 0;  // whose offset is 0 even after a byte-order mark
  for (Block block; source->next(space, block);) {
    Text text = block.text;
    if (offset_separator || text.view().find('\r') != Text::npos) {
      rewritten.clear();
      finder.find(text, [&](const Spans& lines) {
        for (std::size_t at = 0; at < lines.size; ++at) {
          if (offset_separator) {
            const std::uint64_t offset = block.segments[0].file_offset + lines.bounds[2 * at];
            append_offset(std::exchange(at_line_one, false) ? 0 : offset, rewritten);
            rewritten.append(*offset_separator);
          }
          rewritten.append(lines[at]);
          rewritten.push_back('\n');
        }
      });
      text = rewritten.view();
    }
    const Lease memory(context.memory(), space.size() + rewritten.allocated_bytes());
    if (!take(text)) return;
    trim_buffer(rewritten);
  }
}

}  // namespace gpumr::streaming
