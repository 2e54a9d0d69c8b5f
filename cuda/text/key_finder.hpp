// Finds a block's keys on the device, by the same passes as on the CPU.
#pragma once

#include <memory>

#include "gpumr/cuda/finder.hpp"
#include "gpumr/host/text/key_rules.hpp"

namespace gpumr::gpu {

// The rules must outlive the finder.
std::unique_ptr<DeviceFinder> make_key_finder(Stream& stream, const KeyRules& rules);

}  // namespace gpumr::gpu
