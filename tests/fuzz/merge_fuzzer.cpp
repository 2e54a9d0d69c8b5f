// `gpumr merge`, with any sizes of block and run, agrees with a reading that is done digit by
// digit.
#include <fuzzer/FuzzedDataProvider.h>

#include <map>
#include <stdexcept>

#include "gpumr/host/count/merge.hpp"
#include "gpumr/host/input/file_source.hpp"
#include "gpumr/tests/fuzz/memory_file.hpp"
#include "gpumr/tests/support/redirect.hpp"

namespace gpumr::testing {
namespace {

// Nothing where the job should fail.
std::optional<std::string> merge_plainly(std::string_view text) {
  std::map<std::string_view, __uint128_t> sums;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.find_first_not_of(" \t\f") == line.npos) continue;
    const std::size_t tab = line.find_last_not_of("0123456789");
    if (tab == line.npos || line[tab] != '\t' || tab + 1 == line.size()) return std::nullopt;
    __uint128_t count = 0;
    for (const char digit : line.substr(tab + 1)) {
      count = count * 10 + (digit - '0');
      if (count > kMaxCount) return std::nullopt;
    }
    const __uint128_t sum = sums[line.substr(0, tab)] += count;
    if (sum > kMaxCount) return std::nullopt;
  }
  std::string lines;
  for (const auto& [key, sum] : sums) {
    lines += std::string(key) + '\t' + std::to_string(static_cast<std::uint64_t>(sum)) + '\n';
  }
  return lines;
}

std::optional<std::string> merge(const Options& options) {
  const MemoryFile output("");
  File file = File::open(output.path(), O_RDWR);
  try {
    const Redirect redirect(STDOUT_FILENO, file.fd());
    merge_counts(options, {}, nullptr);
  } catch (const Error&) {
    return std::nullopt;
  }
  std::string lines(lseek(file.fd(), 0, SEEK_END), '\0');
  file.read_at(lines, 0);
  return lines;
}

void fuzz(FuzzedDataProvider& data) {
  const Tuning tuning{.block_bytes = data.ConsumeIntegral<std::uint8_t>(),
                      .spill_bytes = data.ConsumeBool() ? 1U : 0U,
                      .range_bytes = data.ConsumeIntegral<std::uint8_t>()};
  const MemoryFile input(data.ConsumeRemainingBytesAsString());
  const Options options{.inputs = {input.path()}, .threads = 1, .memory = kGiB, .tuning = tuning};
  std::optional<std::string> expected;
  try {
    Context context(options);
    expected = merge_plainly(read_whole_file(input.path(), context));
  } catch (const Error&) {
    return;
  }
  if (merge(options) != expected) throw std::logic_error("the lines were misread");
}

}  // namespace
}  // namespace gpumr::testing

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  FuzzedDataProvider data(bytes, size);
  gpumr::testing::fuzz(data);
  return 0;
}
