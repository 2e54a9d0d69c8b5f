#include "gpumr/host/input/glob.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <optional>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/folder.hpp"
#include "gpumr/kernels/utf8.hpp"

namespace gpumr {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kMaxAlternatives = 10'000;

// The positions of a group's '{', its own commas and its '}'. Empty if it never closes.
std::vector<std::size_t> group_marks(std::string_view pattern, std::size_t open) {
  std::vector<std::size_t> marks{open};
  int depth = 1;
  for (std::size_t at = open + 1; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\\') ++at;
    if (c == '{') ++depth;
    if (depth == 1 && (c == ',' || c == '}')) marks.push_back(at);
    if (c == '}' && --depth == 0) return marks;
  }
  return {};
}

std::vector<std::size_t> first_group(std::string_view pattern, bool needs_slash) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '{') {
      std::vector<std::size_t> marks = group_marks(pattern, at);
      if (marks.empty() || !needs_slash || pattern.find('/', at) < marks.back()) return marks;
    }
  }
  return {};
}

std::vector<std::string> expand_groups(const std::string& pattern, bool needs_slash) {
  std::vector<std::string> expanded;
  for (std::vector<std::string> pending{pattern}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::size_t> marks = first_group(next, needs_slash);
    if (marks.empty()) expanded.push_back(next);
    for (std::size_t end = marks.size(); end-- > 1;) {
      const std::size_t begin = marks[end - 1] + 1;
      pending.push_back(next.substr(0, marks.front()) + next.substr(begin, marks[end] - begin) +
                        next.substr(marks.back() + 1));
    }
    if (expanded.size() + pending.size() > kMaxAlternatives) {
      throw UsageError(fmt::format("{}: the {{}} groups make more than {} names; use * or [...]",
                                   printable(pattern), kMaxAlternatives));
    }
  }
  return expanded;
}

// A byte that is not UTF-8 is a character of its own.
char32_t take_character(std::string_view text, std::size_t& at) {
  constexpr char32_t kPastUnicode = 0x110000;
  const Utf8Char next = decode_utf8(text, at);
  const char32_t code = next.valid() ? next.code : kPastUnicode + Text(text).byte(at);
  at += next.bytes;
  return code;
}

char32_t take_literal(std::string_view pattern, std::size_t& at) {
  if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
  return take_character(pattern, at);
}

// Whether the class that opens at `at` holds `c`, moving past it. Nothing if it never closes.
std::optional<bool> take_class(std::string_view pattern, std::size_t& at, char32_t c) {
  std::size_t next = at + 1;
  const bool negated = next < pattern.size() && (pattern[next] == '^' || pattern[next] == '!');
  if (negated) ++next;
  bool found = false;
  for (const std::size_t first = next; next < pattern.size();) {
    if (pattern[next] == ']' && next > first) {
      at = next + 1;
      return found != negated;
    }
    const char32_t low = take_literal(pattern, next);
    char32_t high = low;
    if (next + 1 < pattern.size() && pattern[next] == '-' && pattern[next + 1] != ']') {
      high = take_literal(pattern, ++next);
    }
    found = found || (low <= c && c <= high);
  }
  return std::nullopt;
}

bool take_match(std::string_view pattern, std::size_t& at, char32_t c) {
  if (pattern[at] == '?') {
    ++at;
    return true;
  }
  if (pattern[at] == '[') {
    if (const auto held = take_class(pattern, at, c)) return *held;
  }
  return take_literal(pattern, at) == c;
}

// `pattern` has no groups. Only the latest '*' is ever retried, which keeps this quadratic.
bool matches(std::string_view pattern, std::string_view name) {
  std::size_t at = 0;
  std::size_t after_star = kNone;
  std::size_t star_end = 0;
  for (std::size_t next = 0; next < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_end = next;
    } else if (at == pattern.size() || !take_match(pattern, at, take_character(name, next))) {
      if (after_star == kNone) return false;
      take_character(name, star_end);
      next = star_end;
      at = after_star;
    }
  }
  return pattern.find_first_not_of('*', at) == kNone;
}

class Component {
 public:
  Component(std::string text, bool is_last)
      : text_(std::move(text)), alternatives_(expand_groups(text_, false)), is_last_(is_last) {}

  void add_matches(const std::string& folder, const std::function<bool(const std::string&)>& skip,
                   std::vector<std::string>& found) const {
    const std::string literal = join_path(folder, text_);
    if (text_.size() <= NAME_MAX && link_status_of(literal)) {
      if (!is_last_ || !is_hidden(text_)) found.push_back(literal);
      return;
    }
    if (!has_glob_characters(text_)) return;
    const auto status = status_of(folder.empty() ? "." : folder);
    if (!status || !S_ISDIR(status->st_mode)) return;
    for (const FolderEntry& entry : list_folder(folder)) {
      if (!accepts(entry.name)) continue;
      std::string path = join_path(folder, entry.name);
      if (entry.is_regular ? is_last_ : !skip(path)) found.push_back(std::move(path));
    }
  }

 private:
  bool accepts(std::string_view name) const {
    return std::ranges::any_of(alternatives_, [&](const std::string& pattern) {
      return (!is_hidden(name) || (!is_last_ && is_hidden(pattern))) && matches(pattern, name);
    });
  }

  std::string text_;
  std::vector<std::string> alternatives_;
  bool is_last_;
};

}  // namespace

std::vector<std::string> expand_glob(const std::string& pattern,
                                     const std::function<bool(const std::string&)>& skip) {
  std::vector<std::string> found;
  for (const std::string& path : expand_groups(pattern, true)) {
    std::vector<std::string> level{path.starts_with('/') ? "/" : ""};
    for (std::size_t begin = path.find_first_not_of('/'); begin != kNone;) {
      const std::size_t end = path.find('/', begin);
      const std::size_t next = path.find_first_not_of('/', end);
      const Component component(path.substr(begin, end - begin), next == kNone);
      std::vector<std::string> below;
      for (const std::string& folder : level) component.add_matches(folder, skip, below);
      level = std::move(below);
      begin = next;
    }
    if (!path.empty()) std::ranges::move(level, std::back_inserter(found));
  }
  return found;
}

}  // namespace gpumr
