#include "gpumr/host/streaming/words.hpp"

#include <unistd.h>

#include <algorithm>

namespace gpumr::streaming {
namespace {

// Cuts at each character for which `ends_word`, called on all in turn, is true.
template <class EndsWord>
std::vector<std::string> split_where(std::string_view text, EndsWord ends_word) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (!ends_word(c)) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

std::vector<std::string> split_at(std::string_view text, std::string_view delimiters) {
  return split_where(text, [&](char c) { return delimiters.find(c) != delimiters.npos; });
}

std::vector<std::string> split_command(std::string_view command) {
  return split_where(command, [quote = '\0'](char c) mutable {
    if (quote == '\0' ? c != '"' && c != '\'' : c != quote) return quote == '\0' && c == ' ';
    quote = quote == '\0' ? c : '\0';
    return true;
  });
}

std::vector<std::string> split_paths(const std::string& list) {
  if (access(list.c_str(), F_OK) == 0) return {list};
  std::vector<std::string> paths = split_where(list, [depth = 0](char c) mutable {
    if (c == '{') ++depth;
    if (c == '}' && depth > 0) --depth;
    return c == ',' && depth == 0;
  });
  std::ranges::transform(paths, paths.begin(), without_file_scheme);
  return paths;
}

std::string without_file_scheme(std::string_view path) {
  for (const std::string_view scheme : {"file:///", "file://localhost/", "file:/"}) {
    if (path.starts_with(scheme) && !path.substr(scheme.size()).starts_with('/')) {
      return std::string(path.substr(scheme.size() - 1));
    }
  }
  return std::string(path);
}

std::string without_outer_quotes(std::string_view value) {
  const bool wrapped = value.starts_with('"') && value.find('"', 1) == value.size() - 1;
  return std::string(wrapped ? value.substr(1, value.size() - 2) : value);
}

}  // namespace gpumr::streaming
