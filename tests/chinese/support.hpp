// Runs the segmenters, and makes awkward text for them.
#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "gpumr/host/text/chinese/segmenters.hpp"

namespace gpumr::testing {

// The tokens, each followed by a space, and the line ends. Throws if the segmenter writes outside
// what its constants allow.
std::string cut(const IkSegmenter& segmenter, std::string_view text);
std::string cut(const JiebaSegmenter& segmenter, std::string_view text);

// Empty if they are equal, else the first lines that differ.
std::string first_difference(std::string_view actual, std::string_view expected);

std::string repeated(std::string_view text, std::size_t times);

// One to `most` of the parts, drawn at random and joined.
std::string random_mix(std::mt19937& random, const std::vector<std::string>& parts, unsigned most);

// Lines of words, numerals, units, connectors and odd scripts.
std::string awkward_lines(std::mt19937& random, std::size_t lines);

}  // namespace gpumr::testing
