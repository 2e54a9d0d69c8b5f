// A command and its options, defined once for the parser, --help, the man page, the completions and
// Python's keyword arguments.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpumr/host/base/report.hpp"

namespace gpumr::cli {

struct Option {
  std::string name;   // without the dashes
  std::string value;  // its name in the help, such as FILE or DIR; empty for a flag
  std::string help;   // empty to leave the option out of the help
  // Gets "" for a flag. Throws UsageError with the cause alone.
  std::function<void(const std::string&)> set;
  std::vector<std::string> choices;
  char letter = 0;
  bool one_dash = false;  // Hadoop's spelling, as in -input

  // "--name", or "-name".
  std::string spelling() const { return (one_dash ? "-" : "--") + name; }
  // Calls `set`, and puts the option's name before the cause of a UsageError.
  void apply(const std::string& text) const;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

struct Example {
  std::string command;
  std::string meaning;
};

struct Command {
  std::string name;  // as typed: "gpumr wordcount"
  std::string summary;
  std::string arguments;
  std::string description;
  std::vector<Example> examples;
  std::vector<OptionGroup> groups;
  // Gets the words after the name. The options' targets live as long as this does.
  std::function<Report(const Command&, std::span<const std::string>)> run;
};

// Thrown by parse() for -h and --help.
struct HelpWanted {};

// Applies the options, wherever they stand, and returns the other words.
std::vector<std::string> parse(const Command& command, std::span<const std::string> words);

// Makers of options, whose targets must outlive them.
Option flag(std::string name, bool& target, std::string help, char letter = 0);
Option text(std::string name, std::string value, std::string& target, std::string help);
Option size(std::string name, std::size_t& target, std::string help);

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most);
// "512M", "1.5g" or "8GiB", in powers of 1024.
std::size_t parse_size(std::string_view text);
std::size_t parse_choice(const std::string& text, const std::vector<std::string>& choices);

template <class Number>
Option number(std::string name, Number& target, std::uint64_t least, std::uint64_t most,
              std::string help) {
  return {std::move(name), "N", std::move(help), [&target, least, most](const std::string& text) {
            target = static_cast<Number>(parse_number(text, least, most));
          }};
}

// `choices` are in the order of the enumerators.
template <class Enum>
Option choice(std::string name, Enum& target, const std::vector<std::string>& choices,
              std::string help) {
  return {std::move(name), "NAME", std::move(help),
          [&target, choices](const std::string& text) {
            target = static_cast<Enum>(parse_choice(text, choices));
          },
          choices};
}

}  // namespace gpumr::cli
