#include "gpumr/host/base/error.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "gpumr/kernels/utf8.hpp"

namespace gpumr {
namespace {

std::string_view advice(int code) {
  switch (code) {
    case ENOSPC:
    case EDQUOT: return "; free some space there, or use another disk";
    case EMFILE: return "; raise `ulimit -n`, or lower --threads";
    case EACCES: return "; check its permissions";
    default: return "";
  }
}

// C0 and C1 controls, and the marks that make a terminal reorder or break the line.
bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

SystemError::SystemError(std::string_view path, std::string_view action, int code)
    : Error(fmt::format("{}: cannot {}: {}{}", printable(path), action,
                        std::generic_category().message(code), advice(code))),
      code_(code) {}

std::string printable(std::string_view bytes, std::size_t max_bytes) {
  std::string shown;
  std::size_t at = 0;
  while (at < bytes.size() && at < max_bytes) {
    const Utf8Char next = decode_utf8(bytes, at);
    if (next.valid() && !is_control(next.code)) {
      shown += bytes.substr(at, next.bytes);
    } else if (next.code == '\t' || next.code == '\n' || next.code == '\r') {
      shown += next.code == '\t' ? "\\t" : next.code == '\n' ? "\\n" : "\\r";
    } else if (next.bytes == 1) {
      shown += fmt::format("\\x{:02x}", Text(bytes).byte(at));
    } else {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(next.code));
    }
    at += next.bytes;
  }
  return at < bytes.size() ? shown + "..." : shown;
}

std::string readable_size(std::size_t bytes) {
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024; ++unit) size /= 1024;
  const bool whole = size == static_cast<double>(static_cast<int>(size));
  return fmt::format("{:.{}f} {}", size, whole ? 0 : 1, kUnits.at(unit));
}

}  // namespace gpumr
