// The options that every job takes.
#pragma once

#include <span>
#include <string>

#include "gpumr/host/base/options.hpp"
#include "gpumr/host/cli/command.hpp"

namespace gpumr::cli {

inline constexpr const char* kPathArguments = "INPUT... [OUTPUT]";
inline constexpr const char* kPathDescription =
    "An INPUT is a file, a folder, a quoted glob or - for standard input, plain or compressed. "
    "OUTPUT is a new folder for the part files. With one path, the result goes to standard output.";

// What a command starts from: no output named, progress on a terminal, and stopped by signals.
Options command_defaults();

OptionGroup path_options(Options& options);
Option overwrite_option(Options& options);
Option encoding_option(Options& options);
Option reducers_option(Options& options);
OptionGroup resource_options(Options& options);
OptionGroup report_options(Options& options);

// Parses the words and shares the paths between the inputs and the output.
void parse_job(const Command& command, std::span<const std::string> words, Options& options);

}  // namespace gpumr::cli
