// Finds a block's keys on the CPU.
#pragma once

#include <memory>

#include "gpumr/host/text/key_rules.hpp"

namespace gpumr {

std::unique_ptr<RecordFinder> make_key_finder(const KeyRules& rules);

}  // namespace gpumr
