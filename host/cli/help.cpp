#include "gpumr/host/cli/help.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace gpumr::cli {
namespace {

constexpr std::size_t kColumns = 80;
constexpr std::size_t kHelpColumn = 26;

// Appends `text` to `line`, going on in new lines that are indented.
std::string wrapped(std::string line, const std::string& text, std::size_t indent) {
  std::string lines;
  std::istringstream words(text);
  for (std::string word; words >> word; line += word) {
    if (line.size() + 1 + word.size() > kColumns) lines += std::exchange(line, {}) + '\n';
    line.resize(std::max(indent, line.empty() ? 0 : line.size() + 1), ' ');
  }
  return lines + line + '\n';
}

}  // namespace

std::string short_name(const Command& command) {
  return command.name.substr(command.name.rfind(' ') + 1);
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string all;
  for (const std::string& word : words) (all += all.empty() ? "" : separator) += word;
  return all;
}

std::string synopsis(const Option& option) {
  std::string text = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
  text += option.spelling();
  if (option.value.empty()) return text;
  return text + ' ' + (option.choices.empty() ? option.value : joined(option.choices, "|"));
}

std::string help_text(const Command& command) {
  std::string text = fmt::format("{}: {}\n", command.name, command.summary);
  if (!command.examples.empty()) text += "\nExamples:\n";
  for (const Example& example : command.examples) {
    text += fmt::format("  # {}\n  {}\n", example.meaning, example.command);
  }
  text += fmt::format("\nUsage: {} {}\n", command.name, command.arguments);
  std::istringstream paragraphs(command.description);
  text += command.description.empty() ? "" : "\n";
  for (std::string line; std::getline(paragraphs, line);) {
    text += line.starts_with(' ') ? line + '\n' : wrapped("", line, 0);
  }
  for (const OptionGroup& group : command.groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) {
      if (option.help.empty()) continue;
      std::string start = "  " + synopsis(option);
      if (start.size() + 2 > kHelpColumn) text += std::exchange(start, {}) + '\n';
      text += wrapped(start, option.help, kHelpColumn);
    }
  }
  return text;
}

}  // namespace gpumr::cli
