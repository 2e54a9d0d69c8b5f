// Turns a command into the arguments that start it.
#pragma once

#include <string>
#include <vector>

#include "gpumr/host/streaming/work_folders.hpp"

namespace gpumr::streaming {

// The first is a path, absolute or from a working folder such as `folder`. The program is looked
// for there, and then on PATH. Throws, naming `flag`, if it could not start.
std::vector<std::string> resolve_command(const char* flag, const std::string& command,
                                         const std::vector<ShippedFile>& files,
                                         const std::string& folder);

// A line to add to the message of a failed command if it seems written for a shell; or nothing.
std::string shell_advice(const std::string& command);

}  // namespace gpumr::streaming
