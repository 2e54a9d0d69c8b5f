// Compares --json-field's scanner, as each backend runs it, with nlohmann-json.
#include <cstdlib>
#include <string>

#include "gpumr/host/text/key_syntax.hpp"
#include "gpumr/tests/text/reference.hpp"
#include "gpumr/tests/text/run_pass.hpp"

namespace {

using namespace gpumr;
using namespace gpumr::testing;

void require(bool holds) {
  if (!holds) std::abort();
}

// nlohmann-json refuses lone surrogates and numbers that are huge or not finite, and stops at a
// NUL.
bool is_comparable(const std::string& line) {
  if (line.find_first_of(std::string_view("\0\r\n", 3)) != std::string::npos) return false;
  if (line.starts_with("\xEF\xBB\xBF") || line.find_first_not_of(" \t") == std::string::npos) {
    return false;
  }
  if (line.find("NaN") != std::string::npos || line.find("Infinity") != std::string::npos)
    return false;
  std::size_t digits = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == 'u' && ascii_lower(line[at + 1]) == 'd') return false;
    digits = line[at] >= '0' && line[at] <= '9' ? digits + 1 : 0;
    const char before = digits < at ? ascii_lower(line[at - digits]) : ' ';
    if (digits > (before == 'e' || before == '+' ? 2 : 100)) return false;
  }
  return true;
}

void check(const std::string& line, const std::string& path) {
  const JsonField pass{{}, parse_json_path(path), true};
  const PassResult found = run_pass_with<ByteScan>(pass, line + "\n");
  require(run_pass_with<WideScan>(pass, line + "\n").made == found.made);
  require(icu_valid_bytes(found.made) == found.made.size());
  if (!is_comparable(line)) return;
  const JsonVerdict verdict = reference_json_field(line, path);
  require(verdict.valid == (found.tally.lines[static_cast<int>(LineKind::invalid)] == 0));
  require(found.made == verdict.lines());
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  check(bytes, "a");
  check(std::string(R"({"a":{"b":)").append(bytes).append("}}"), "a.b");
  return 0;
}
