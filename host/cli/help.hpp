// The texts that are made from the commands' definitions.
#pragma once

#include <span>
#include <string>

#include "gpumr/host/cli/command.hpp"

namespace gpumr::cli {

std::string help_text(const Command& command);

// `program` stands for gpumr itself, and `commands` for its sub-commands.
std::string man_page(const Command& program, std::span<const Command> commands);
std::string bash_completion(std::span<const Command> commands);
std::string zsh_completion(std::span<const Command> commands);

// "wordcount" for "gpumr wordcount".
std::string short_name(const Command& command);
// "-o, --output DIR".
std::string synopsis(const Option& option);
std::string joined(const std::vector<std::string>& words, std::string_view separator);

}  // namespace gpumr::cli
