// Any text, cut by any rule into any spaces and ranges, comes back exactly once. Any bytes that are
// taken for a codec or an encoding give text or an Error.
#include <fuzzer/FuzzedDataProvider.h>

#include <stdexcept>

#include "gpumr/host/input/formats.hpp"
#include "gpumr/tests/fuzz/memory_file.hpp"
#include "gpumr/tests/input/block_check.hpp"

namespace gpumr::testing {
namespace {

void fuzz(FuzzedDataProvider& data) {
  const CutRule& rule =
      sample_rules()[data.ConsumeIntegralInRange<std::size_t>(0, sample_rules().size() - 1)];
  const std::vector<std::size_t> spaces{1U + data.ConsumeIntegral<std::uint8_t>(),
                                        1U + data.ConsumeIntegralInRange(0, 1000)};
  const std::uint64_t edge = data.ConsumeIntegral<std::uint8_t>();
  // Latin-1 text is read as a stream.
  const bool as_stream = data.ConsumeBool();
  const std::string bytes = data.ConsumeRemainingBytesAsString();
  const MemoryFile file(bytes);
  Context context({.encoding = as_stream ? "LATIN1" : "", .threads = 1, .memory = kGiB});

  std::string text;
  std::vector<ReadBlock> blocks;
  try {
    text = read_whole_file(file.path(), context);
    if (!is_plain_text(bytes, file.path(), "")) return;
  } catch (const Error&) {
    return;
  }
  if (bytes.starts_with(kUtf8Mark)) {
    text.insert(0, kUtf8Mark);
  } else if (as_stream) {
    text.clear();
    for (const unsigned char c : bytes) {
      if (c >= 0x80) text += static_cast<char>(0xC0 | c >> 6);
      text += static_cast<char>(c >= 0x80 ? c & 0xBF : c);
    }
  }
  for (const InputFile& range : {InputFile{file.path(), {}, 0, edge}, {file.path(), {}, edge}}) {
    for (ReadBlock& block :
         read_blocks(*make_file_source({range}, rule, context), context, spaces)) {
      blocks.push_back(std::move(block));
    }
  }
  const std::string problem = check_blocks(blocks, {text}, rule);
  if (!problem.empty()) throw std::logic_error(problem);
}

}  // namespace
}  // namespace gpumr::testing

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  FuzzedDataProvider data(bytes, size);
  gpumr::testing::fuzz(data);
  return 0;
}
