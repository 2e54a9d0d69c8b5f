#include "gpumr/host/count/write_counts.hpp"

#include <charconv>

#include "gpumr/host/base/wide_copy.hpp"
#include "gpumr/host/count/chart.hpp"
#include "gpumr/host/engine/write_parts.hpp"

namespace gpumr {
namespace {

constexpr std::size_t kMostDigits = 20;

std::uint64_t format_counts(std::size_t lead_bytes, const RunView records, Buffer<char>& lines) {
  char* out = lines.extend(records.key_bytes() + records.size * (kMostDigits + 2));
  for (std::size_t at = 0; at < records.size; ++at) {
    const Text key = records.key(at);
    wide_copy(out, key.data() + lead_bytes, key.size() - lead_bytes);
    out += key.size() - lead_bytes;
    *out++ = '\t';
    if (const std::uint64_t count = records.value(at); count < 10) [[likely]] {
      *out++ = static_cast<char>('0' + count);
    } else {
      out = std::to_chars(out, out + kMostDigits, count).ptr;
    }
    *out++ = '\n';
  }
  lines.resize(out - lines.data());
  return records.size;
}

}  // namespace

void write_counts(const Counts& counts, bool as_chart, Output& output, Context& context) {
  context.begin_phase("write");
  const FormatRecords format = as_chart ? chart_format(counts, context)
                                        : std::bind_front(format_counts, counts.lead_bytes());
  write_parts(*counts.ranges, counts.prefix(), format, output, context);
  context.begin_phase("commit");
  output.commit(counts.partitions);
}

}  // namespace gpumr
