// What commands see of the folder that the job was started in.
//
// Hadoop's local runner shows them that folder itself. They get copies here, so that they cannot
// change it; and since it may hold anything, only what they are likely to open is copied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpumr/host/base/context.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr::streaming {

// A small file may be copied for each worker, and without being mentioned.
inline constexpr std::size_t kSmallFileBytes = kMiB;
// Of this job's scratch folders, and of others'.
inline constexpr std::string_view kScratchPrefix = ".gpumr-";

enum class Shown : std::uint8_t {
  folder,
  small_file,
  large_file,
  // Listed but unreadable, so that a command that looks for files by pattern cannot miss it
  // quietly.
  name_only,
};
// By relative path, so a folder comes before what it holds.
using LaunchEntries = std::map<std::string, Shown>;

// Whether the text has this name, and not as a part of a longer word.
bool mentions(std::string_view text, std::string_view name);

// Follows the names in `settings` and in the `shipped` files, and in the scripts that those name.
// `shipped` maps the names that are taken to their paths.
LaunchEntries choose_launch_entries(std::string settings,
                                    const std::map<std::string, std::string>& shipped,
                                    Context& context);

}  // namespace gpumr::streaming
