// Runs a kernel's threads as fibers.
#pragma once

#include <cstdint>
#include <functional>

namespace gpumr::emulator {

void seed_threads(std::uint64_t seed);
// Several blocks are resident at once. Whenever a thread yields or waits, a random one goes on.
void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel);

}  // namespace gpumr::emulator
