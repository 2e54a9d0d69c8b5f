// Jobs that mix every option that reference_counts knows, and input for them.
#pragma once

#include <random>
#include <string>

#include "gpumr/tests/text/count_keys.hpp"

namespace gpumr::testing {

KeyJob random_key_job(std::mt19937& random);
// It is invalid only in ways that the options accept.
std::string random_input(std::mt19937& random, const KeyOptions& options, int most_parts);

}  // namespace gpumr::testing
