// Hadoop's globs: *, ?, [a-c], [^a], [!a], {a,b} and \ escapes.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpumr {

inline bool has_glob_characters(std::string_view path) {
  return path.find_first_of("*?[{\\") != std::string_view::npos;
}

// The paths that match, in byte order for each alternative that holds a '/'. A hidden name matches
// only before the last component, and only if the pattern spells out its first character. What a
// wildcard matches is left out, with all below it, if `skip` says so.
std::vector<std::string> expand_glob(const std::string& pattern,
                                     const std::function<bool(const std::string& path)>& skip);

}  // namespace gpumr
