#include "gpumr/host/streaming/program_path.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "gpumr/host/input/folder.hpp"
#include "gpumr/host/input/formats.hpp"
#include "gpumr/host/streaming/java.hpp"
#include "gpumr/host/streaming/words.hpp"

namespace gpumr::streaming {
namespace {

// What Linux reads of a #! line.
constexpr std::size_t kFirstLineBytes = 256;

bool is_file(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

bool is_runnable(const std::filesystem::path& path) {
  return is_file(path) && access(path.c_str(), X_OK) == 0;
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

std::string read_start(const std::string& path) {
  std::string start(kFirstLineBytes, '\0');
  if (access(path.c_str(), R_OK) == 0) start.resize(File::open(path, O_RDONLY).read_at(start, 0));
  return start;
}

// The words to put before a program so that it needs no permission to run. Throws the cause alone.
std::vector<std::string> interpreter_of(const std::string& path) {
  const std::string start = read_start(path);
  if (start.starts_with(std::string(kUtf8Mark) + "#!")) {
    throw Error("has a byte-order mark before its #! line; save it without one");
  }
  if (!start.starts_with("#!")) {
    if (start.find('\0') != start.npos) {
      if (!is_runnable(path)) throw Error("may not be run; check its permissions, or ship it");
      return {};
    }
    if (path.ends_with(".py")) throw Error("has no #! line; put python3 before it in the command");
    return {"/bin/sh"};
  }
  const std::string_view line = std::string_view(start).substr(2, start.find('\n') - 2);
  if (line.ends_with('\r')) throw Error("has Windows line ends; save it with LF alone");
  const std::string_view words = java::trim(line);
  const std::string interpreter(words.substr(0, words.find_first_of(" \t")));
  if (!is_runnable(interpreter)) {
    throw Error(
        fmt::format("names \"{}\" in its #! line, which is not installed", printable(interpreter)));
  }
  const std::string argument(java::trim(words.substr(interpreter.size())));
  return argument.empty() ? std::vector{interpreter} : std::vector{interpreter, argument};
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
        fmt::format("{}: no program \"{}\" is among the shipped files, in this folder or on PATH",
                    flag, typed));
  }
  words[0] = *program;
  try {
    const auto interpreter = interpreter_of(std::filesystem::path(folder) / *program);
    words.insert(words.begin(), interpreter.begin(), interpreter.end());
  } catch (const Error& cause) {
    throw Error(fmt::format("{}: {} {}", flag, typed, cause.what()));
  }
  return words;
}

}  // namespace gpumr::streaming
