#include "gpumr/host/cli/program.hpp"

#include <fmt/core.h>

#include "gpumr/host/cli/count_commands.hpp"
#include "gpumr/host/cli/help.hpp"
#include "gpumr/host/cli/info_command.hpp"
#include "gpumr/host/cli/process.hpp"
#include "gpumr/host/cli/streaming_command.hpp"

namespace gpumr::cli {
namespace {

Command program_command(const std::vector<Command>& commands) {
  Command program{.name = "gpumr",
                  .summary = "MapReduce on a GPU or on every core, with Hadoop's exact output",
                  .arguments = "COMMAND [OPTION]... [PATH]...",
                  .description = "Commands, each with its own --help:\n"};
  for (const Command& command : commands) {
    program.description += fmt::format("  {:<12}{}\n", short_name(command), command.summary);
    const std::size_t shown =
        std::min<std::size_t>(command.examples.size(), program.examples.empty() ? 2 : 1);
    program.examples.insert(program.examples.end(), command.examples.begin(),
                            command.examples.begin() + static_cast<std::ptrdiff_t>(shown));
  }
  program.run = [](const Command& /*program*/, std::span<const std::string> words) {
    if (words.empty()) throw UsageError("name a command, such as wordcount");
    if (words[0] == "-h" || words[0] == "--help" || words[0] == "help") throw HelpWanted();
    if (words[0] != "--version") throw UsageError("unknown command " + printable(words[0]));
    print("gpumr " GPUMR_VERSION "\n");
    return Report();
  };
  return program;
}

Command generate_command(const std::vector<Command>& commands) {
  return {.name = "gpumr generate",
          .summary = "Print the man page, or completions for bash or zsh",
          .arguments = "man|bash|zsh",
          .run = [&commands](const Command& command, std::span<const std::string> words) {
            const std::vector<std::string> wanted = parse(command, words);
            switch (parse_choice(joined(wanted, " "), {"man", "bash", "zsh"})) {
              case 0: print(man_page(program_command(commands), commands)); break;
              case 1: print(bash_completion(commands)); break;
              default: print(zsh_completion(commands));
            }
            return Report();
          }};
}

}  // namespace

int run_program(std::span<const std::string> words, const GpuSupport* gpu) {
  std::vector<Command> commands{wordcount_command(gpu), merge_command(gpu),
                                streaming::streaming_command(gpu), info_command(gpu)};
  commands.push_back(generate_command(commands));
  for (const Command& command : commands) {
    if (!words.empty() && words[0] == short_name(command))
      return run_command(command, words.subspan(1));
    if (words.size() == 2 && words[0] == "help" && words[1] == short_name(command))
      return run_command(command, std::vector<std::string>{"--help"});
  }
  return run_command(program_command(commands), words);
}

}  // namespace gpumr::cli
