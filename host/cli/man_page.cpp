#include <fmt/core.h>

#include "gpumr/host/cli/help.hpp"

namespace gpumr::cli {
namespace {

// A line of text for roff.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '\n': escaped += "\n.br\n\\&"; break;
      default: escaped += c;
    }
  }
  return escaped + '\n';
}

std::string examples(const Command& command) {
  std::string page;
  for (const Example& example : command.examples) {
    page +=
        ".PP\n" + roff(example.meaning + ':') + ".RS\n.EX\n" + roff(example.command) + ".EE\n.RE\n";
  }
  return page;
}

}  // namespace

std::string man_page(const Command& program, std::span<const Command> commands) {
  std::string page = fmt::format(
      ".TH GPUMR 1 \"\" \"gpumr {}\"\n.ad l\n.nh\n.SH NAME\ngpumr \\- {}\n.SH SYNOPSIS\n",
      GPUMR_VERSION, program.summary);
  for (const Command& command : commands)
    page += roff(command.name + ' ' + command.arguments) + ".br\n";
  page += ".SH EXAMPLES\n" + examples(program);
  for (const Command& command : commands) {
    page += fmt::format(".SH \"{}\"\n", command.name) + roff(command.summary + '.');
    if (!command.description.empty()) page += roff(command.description);
    page += examples(command);
    for (const OptionGroup& group : command.groups) {
      page += fmt::format(".SS \"{}\"\n", group.title);
      for (const Option& option : group.options) {
        if (!option.help.empty())
          page += ".TP\n.B " + roff(synopsis(option)) + roff(option.help + '.');
      }
    }
  }
  return page +
         ".SH \"EXIT STATUS\"\n0 for success, 1 for a failure, 2 for bad usage, and 128 plus the "
         "signal after an interrupt (130) or a closed pipe (141).\n";
}

}  // namespace gpumr::cli
