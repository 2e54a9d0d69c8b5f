#include "gpumr/host/input/cuts.hpp"

#include <algorithm>

namespace gpumr {
namespace {

constexpr std::size_t kStrideBytes = 64;

bool is_cut_at(const CutRule& rule, Text text, std::size_t at) {
  if (at == 0 || at == text.size() || text[at - 1] == '\n') return true;
  if (text[at - 1] == '\r') return text[at] != '\n';
  return rule.is_cut != nullptr && rule.is_cut(text, at);
}

// Whether the kStrideBytes positions from `at`, all inside `text`, surely hold no cut. The loop has
// no early exit, so that it becomes vector code.
bool can_stride(const CutRule& rule, Text text, std::size_t at) {
  if (rule.is_cut != nullptr) return false;
  unsigned char line_ends = 0;
  for (const char c : Text(text.data() + at - 1, kStrideBytes)) {
    line_ends |= static_cast<unsigned char>((c == '\n') | (c == '\r'));
  }
  return line_ends == 0;
}

}  // namespace

std::optional<std::size_t> first_cut(const CutRule& rule, Text text, std::size_t from,
                                     std::size_t to) {
  for (std::size_t at = from; at <= to;) {
    while (at > 0 && to - at >= kStrideBytes && can_stride(rule, text, at)) at += kStrideBytes;
    for (const std::size_t end = std::min(at + kStrideBytes, to + 1); at < end; ++at) {
      if (is_cut_at(rule, text, at)) return at;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> last_cut(const CutRule& rule, Text text, std::size_t from,
                                    std::size_t to) {
  for (std::size_t end = to + 1; end > from;) {
    while (end <= text.size() && end - from > kStrideBytes &&
           can_stride(rule, text, end - kStrideBytes)) {
      end -= kStrideBytes;
    }
    for (const std::size_t stop = end - std::min(kStrideBytes, end - from); end > stop;) {
      if (is_cut_at(rule, text, --end)) return end;
    }
  }
  return std::nullopt;
}

}  // namespace gpumr
