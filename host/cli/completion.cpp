#include <fmt/core.h>

#include "gpumr/host/cli/help.hpp"

namespace gpumr::cli {
namespace {

// Calls `visit(option, spelling)` for each way to write each option that the help shows.
template <class Visit>
void each_spelling(const Command& command, Visit&& visit) {
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      if (option.help.empty()) continue;
      visit(option, option.spelling());
      if (option.letter != 0) visit(option, std::string{'-', option.letter});
    }
  }
}

// For the inside of a single-quoted zsh specification.
std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == ':' || c == '\\') escaped += '\\';
    escaped += c == '\'' ? std::string("'\\''") : std::string(1, c);
  }
  return escaped;
}

std::string zsh_action(const Option& option) {
  if (option.value.empty()) return "";
  std::string action = " ";
  if (option.value == "DIR") action = "_files -/";
  if (option.value.starts_with("FILE") || option.value.starts_with("PATH")) action = "_files";
  if (!option.choices.empty()) action = fmt::format("({})", joined(option.choices, " "));
  return fmt::format(":{}:{}", zsh_text(option.value), action);
}

}  // namespace

std::string bash_completion(std::span<const Command> commands) {
  std::vector<std::string> names;
  std::string values;
  std::string options;
  for (const Command& command : commands) {
    names.push_back(short_name(command));
    std::string spellings = "--help";
    each_spelling(command, [&](const Option& option, const std::string& spelling) {
      spellings += ' ' + spelling;
      if (option.choices.empty()) return;
      values += fmt::format("    '{} {}') words='{}' ;;\n", names.back(), spelling,
                            joined(option.choices, " "));
    });
    options +=
        fmt::format("    '{} '*) [[ $word == -* ]] && words='{}' ;;\n", names.back(), spellings);
  }
  return fmt::format(R"sh(_gpumr() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}{}  esac
  ((COMP_CWORD == 1)) && words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _gpumr gpumr
)sh",
                     values, options, joined(names, " "));
}

std::string zsh_completion(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("    '{}:{}'\n", short_name(command), zsh_text(command.summary));
    cases += fmt::format("  {}) _arguments \\\n", short_name(command));
    each_spelling(command, [&](const Option& option, const std::string& spelling) {
      cases +=
          fmt::format("    '*{}[{}]{}' \\\n", spelling, zsh_text(option.help), zsh_action(option));
    });
    cases += "    '*:path:_files' ;;\n";
  }
  return fmt::format(R"sh(#compdef gpumr
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

}  // namespace gpumr::cli
