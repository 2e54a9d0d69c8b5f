// How Hadoop cuts commands and lists into words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpumr::streaming {

// Empty words are dropped, here and below.
std::vector<std::string> split_at(std::string_view text, std::string_view delimiters);

// Words end at spaces and at every quote that opens or closes. There are no escapes.
std::vector<std::string> split_command(std::string_view command);

// Local paths from a list that has commas outside {}, and perhaps file: URLs. The name of something
// that exists stays whole.
std::vector<std::string> split_paths(const std::string& list);

std::string without_file_scheme(std::string_view path);

// Removes the double quotes around a flag's value, unless it has others.
std::string without_outer_quotes(std::string_view value);

}  // namespace gpumr::streaming
