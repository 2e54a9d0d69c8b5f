// What a command does to its process: signals, messages and the exit status.
#pragma once

#include <span>
#include <string>

#include "gpumr/host/base/cancel.hpp"
#include "gpumr/host/cli/command.hpp"

namespace gpumr::cli {

// Requested by SIGINT, SIGTERM and SIGHUP once run_command() has begun.
Cancel& signal_cancel();

// Runs the command, prints its notices or its error, and returns the exit status.
int run_command(const Command& command, std::span<const std::string> words) noexcept;

// Writes to standard output, and throws if that fails.
void print(std::string_view text);

}  // namespace gpumr::cli
