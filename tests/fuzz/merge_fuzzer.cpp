// The parser of `gpumr merge` agrees with a reading of the line that is done digit by digit.
#include <stdexcept>

#include "gpumr/host/count/merge.hpp"

namespace gpumr {
namespace {

bool parses_rightly(std::string_view line) {
  const std::optional<CountLine> parsed = parse_count_line(line);
  const std::size_t tab = line.find_last_not_of("0123456789");
  if (tab == line.npos || line[tab] != '\t' || tab + 1 == line.size()) return !parsed;
  if (!parsed || parsed->key != Text(line.substr(0, tab))) return false;
  __uint128_t count = 0;
  for (const char digit : line.substr(tab + 1)) {
    count = count * 10 + (digit - '0');
    if (count > kMaxCount) return parsed->count > kMaxCount;
  }
  return parsed->count == count;
}

}  // namespace
}  // namespace gpumr

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (gpumr::parses_rightly({reinterpret_cast<const char*>(bytes), size})) return 0;
  throw std::logic_error("the line was misread");
}
