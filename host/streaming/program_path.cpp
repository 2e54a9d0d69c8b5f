#include "gpumr/host/streaming/program_path.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "gpumr/host/base/folder.hpp"
#include "gpumr/host/input/formats.hpp"
#include "gpumr/host/streaming/java.hpp"
#include "gpumr/host/streaming/words.hpp"

namespace gpumr::streaming {
namespace {

// What Linux reads of a #! line.
constexpr std::size_t kFirstLineBytes = 256;
// Unlike other interpreters, they take a CR or a byte-order mark for a part of a word.
constexpr std::string_view kShells[] = {"sh", "bash", "dash", "ash", "ksh", "zsh", "csh", "tcsh"};
constexpr std::string_view kShellOperators[] = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"};

bool is_file(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

bool is_runnable(const std::filesystem::path& path) {
  return is_file(path) && access(path.c_str(), X_OK) == 0;
}

std::string read_start(const std::string& path) {
  std::string start(kFirstLineBytes, '\0');
  if (access(path.c_str(), R_OK) == 0) start.resize(File::open(path, O_RDONLY).read_at(start, 0));
  return start;
}

bool is_binary(std::string_view start) { return start.find('\0') != start.npos; }

bool is_shell(const std::string& program) {
  return std::ranges::count(kShells, std::filesystem::path(program).filename().string()) > 0;
}

std::optional<std::string> find_program(const std::string& word,
                                        const std::vector<ShippedFile>& files,
                                        const std::filesystem::path& folder) {
  if (word.find('/') != word.npos) {
    for (const ShippedFile& file : files) {
      std::error_code error;
      if (is_file(word) && std::filesystem::equivalent(word, file.path, error))
        return "./" + file.name;
    }
    // Such as venv/bin/python, which finds its libraries from where it is.
    const std::filesystem::path path = std::filesystem::path(word).lexically_normal();
    if (is_runnable(word) && is_binary(read_start(word)) &&
        std::ranges::count(files, path.begin()->string(), &ShippedFile::name) == 0) {
      return std::filesystem::absolute(word);
    }
    return is_file(folder / word) ? std::optional(word) : std::nullopt;
  }
  if (is_file(folder / word)) return "./" + word;
  const char* search = secure_getenv("PATH");
  for (const std::string& place : split_at(search != nullptr ? search : "/usr/bin:/bin", ":")) {
    const std::string path = join_path(place, word);
    if (is_runnable(path)) return std::filesystem::absolute(path);
  }
  return std::nullopt;
}

// Throws the cause alone.
void check_shell_script(std::string_view start) {
  if (start.starts_with(kUtf8Mark)) throw Error("has a byte-order mark; save it without one");
  if (start.substr(0, start.find('\n')).ends_with('\r')) {
    throw Error("has Windows line ends, which a shell cannot read; save it with LF alone");
  }
}

// The words to put before a program so that it needs no permission to run. Throws the cause alone.
std::vector<std::string> interpreter_of(const std::string& path) {
  const std::string start = read_start(path);
  std::string_view line = std::string_view(start).substr(0, start.find('\n'));
  if (line.starts_with(kUtf8Mark)) line.remove_prefix(std::string_view(kUtf8Mark).size());
  if (!line.starts_with("#!")) {
    if (is_binary(start)) {
      if (!is_runnable(path)) throw Error("may not be run; check its permissions, or ship it");
      return {};
    }
    if (path.ends_with(".py")) throw Error("has no #! line; put python3 before it in the command");
    check_shell_script(start);
    return {"/bin/sh"};
  }
  const std::string_view words = java::trim(line.substr(2));
  const std::string interpreter(words.substr(0, words.find_first_of(" \t")));
  if (!is_runnable(interpreter)) {
    throw Error(
        fmt::format("names \"{}\" in its #! line, which is not installed", printable(interpreter)));
  }
  const std::string argument(java::trim(words.substr(interpreter.size())));
  if (is_shell(interpreter) || is_shell(argument)) check_shell_script(start);
  const std::string program = std::filesystem::absolute(interpreter);
  return argument.empty() ? std::vector{program} : std::vector{program, argument};
}

}  // namespace

std::vector<std::string> resolve_command(const char* flag, const std::string& command,
                                         const std::vector<ShippedFile>& files,
                                         const std::string& folder) {
  std::vector<std::string> words = split_command(command);
  const std::string typed = printable(words.at(0));
  for (std::string& word : words) {
    // A working folder has another parent than the launch folder.
    if (word.starts_with("../") && access(word.c_str(), F_OK) == 0)
      word = std::filesystem::absolute(word);
  }
  const auto program = find_program(words[0], files, folder);
  if (!program) {
    throw Error(
        fmt::format("{}: no program \"{}\" is among the shipped files, in this folder or on PATH{}",
                    flag, typed, shell_advice(command)));
  }
  words[0] = *program;
  std::string checked = typed;
  try {
    if (words.size() > 1 && is_shell(words[0]) &&
        is_file(std::filesystem::path(folder) / words[1])) {
      checked = printable(words[1]);
      check_shell_script(read_start(std::filesystem::path(folder) / words[1]));
    }
    const auto interpreter = interpreter_of(std::filesystem::path(folder) / *program);
    words.insert(words.begin(), interpreter.begin(), interpreter.end());
  } catch (const Error& cause) {
    throw Error(fmt::format("{}: {} {}", flag, checked, cause.what()));
  }
  return words;
}

std::string shell_advice(const std::string& command) {
  const std::vector<std::string> words = split_command(command);
  if (words.at(0).find('=') != std::string::npos) {
    return "\nNo shell runs a command; set variables with -cmdenv NAME=VALUE";
  }
  if (std::ranges::find_first_of(words, kShellOperators) == words.end()) return "";
  return "\nNo shell runs a command; for pipes and redirections, write sh -c \"...\"";
}

}  // namespace gpumr::streaming
