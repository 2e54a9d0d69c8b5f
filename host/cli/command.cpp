#include "gpumr/host/cli/command.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <charconv>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/cli/help.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr::cli {
namespace {

// What getopt_long returns for the first option; letters are below it.
constexpr int kFirstCode = 256;

struct Getopt {
  std::vector<const Option*> options;
  std::vector<option> long_options{{"help", no_argument, nullptr, 'h'}};
  std::string letters = "-:h";  // other words come back in order, and a missing value as ':'

  explicit Getopt(const Command& command) {
    for (const OptionGroup& group : command.groups) {
      for (const Option& known : group.options) {
        const int argument = known.value.empty() ? no_argument : required_argument;
        long_options.push_back(
            {known.name.c_str(), argument, nullptr, kFirstCode + static_cast<int>(options.size())});
        options.push_back(&known);
        if (known.letter != 0) letters += known.letter + std::string(argument, ':');
      }
    }
    long_options.push_back({});
  }

  const Option& find(int code) const {
    return code >= kFirstCode ? *options[code - kFirstCode]
                              : **std::ranges::find(options, code, &Option::letter);
  }

  // Whether the word is an option, spelled in full or as its letter.
  bool knows(std::string_view word) const {
    return std::ranges::any_of(options, [&](const Option* known) {
      return word.substr(0, word.find('=')) == "--" + known->name ||
             word == std::string{'-', known->letter};
    });
  }

  [[noreturn]] void refuse_unknown(std::string_view word) const {
    std::vector<std::string> longer;
    for (const Option* known : options) {
      const bool fits = ("--" + known->name).starts_with(word.substr(0, word.find('=')));
      if (fits && !known->help.empty()) longer.push_back(known->spelling());
    }
    throw UsageError("unknown option " + printable(word) +
                     (longer.empty() ? "" : "; write " + joined(longer, " or ")));
  }
};

}  // namespace

void Option::apply(const std::string& text) const {
  try {
    set(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", spelling(), error.what()));
  }
}

std::vector<std::string> parse(const Command& command, std::span<const std::string> words) {
  const Getopt table(command);
  std::vector<char*> argv{const_cast<char*>(command.name.c_str())};
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  const int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  std::vector<std::string> others;
  optind = 0;
  for (int at = 1;; at = optind) {
    const int code =
        getopt_long(argc, argv.data(), table.letters.c_str(), table.long_options.data(), nullptr);
    if (code == -1) break;
    if (code == 'h') throw HelpWanted();
    // Or -overwrite would name the output "verwrite".
    if (const std::string word = argv[at]; word.size() > 2 && table.knows('-' + word)) {
      throw UsageError(fmt::format("unknown option {0}; write -{0}", printable(word)));
    }
    if (code == ':' || (optind == at + 2 && table.knows(optarg))) {
      throw UsageError(table.find(code == ':' ? optopt : code).spelling() + " needs a value");
    }
    if (code == '?') {
      if (optopt >= kFirstCode) throw UsageError(table.find(optopt).spelling() + " takes no value");
      table.refuse_unknown(argv[at]);
    }
    if (code == 1) {
      others.emplace_back(optarg);
    } else {
      table.find(code).apply(optarg != nullptr ? optarg : "");
    }
  }
  others.insert(others.end(), argv.begin() + optind, argv.begin() + argc);
  return others;
}

Option flag(std::string name, bool& target, std::string help, char letter) {
  return {
      std::move(name), "", std::move(help), [&target](const std::string&) { target = true; }, {},
      letter};
}

Option text(std::string name, std::string value, std::string& target, std::string help) {
  const auto set = [&target, given = false](const std::string& text) mutable {
    if (text.empty()) throw UsageError("the value is empty");
    // Whoever names two stop lists or fields means both, and one must not be dropped in silence.
    if (given && text != target) throw UsageError("it is given twice, but takes one value");
    given = true;
    target = text;
  };
  return {std::move(name), std::move(value), std::move(help), set};
}

Option size(std::string name, std::size_t& target, std::string help) {
  return {std::move(name), "SIZE", std::move(help),
          [&target](const std::string& text) { target = parse_size(text); }};
}

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < least || number > most) {
    throw UsageError(
        fmt::format("\"{}\" is not a whole number from {} to {}", printable(text), least, most));
  }
  return number;
}

std::size_t parse_size(std::string_view text) {
  double bytes = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), bytes, std::chars_format::fixed);
  std::string unit(parsed.ptr, text.end());
  std::ranges::transform(unit, unit.begin(), ascii_lower);
  if (const auto power = unit.empty() ? unit.npos : std::string_view("kmgt").find(unit[0]);
      power != unit.npos) {
    bytes *= static_cast<double>(std::uint64_t{1024} << 10 * power);
    unit.erase(0, unit.starts_with(unit[0] + std::string("i")) ? 2 : 1);
  }
  if (parsed.ec != std::errc() || !(unit.empty() || unit == "b") ||
      !(bytes >= 1 && bytes < 0x1p60)) {
    throw UsageError(fmt::format("\"{}\" is not a size such as 512M or 8G", printable(text)));
  }
  return static_cast<std::size_t>(bytes);
}

std::size_t parse_choice(const std::string& text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found != choices.end()) return found - choices.begin();
  throw UsageError(fmt::format("\"{}\" is not one of {}", printable(text), joined(choices, ", ")));
}

}  // namespace gpumr::cli
