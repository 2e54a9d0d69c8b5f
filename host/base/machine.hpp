// What this process may use of the machine.
#pragma once

#include <cstddef>
#include <filesystem>

namespace gpumr {

// `root` is where /proc and /sys are. Both respect cgroups, versions 1 and 2.
unsigned usable_cpus(const std::filesystem::path& root = "/");
std::size_t free_memory_bytes(const std::filesystem::path& root = "/");

std::size_t peak_resident_bytes();

}  // namespace gpumr
