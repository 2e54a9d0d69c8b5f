#include "gpumr/host/cli/streaming_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include "gpumr/host/cli/job_options.hpp"
#include "gpumr/host/streaming/streaming.hpp"
#include "gpumr/host/streaming/unsupported.hpp"
#include "gpumr/host/streaming/words.hpp"

namespace gpumr::streaming {
namespace {

using Setter = std::function<void(const std::string&)>;

struct TypedJob {
  Options options = cli::command_defaults();
  Flags flags;
};

cli::Option hadoop_flag(std::string name, std::string value, std::string help, Setter set) {
  return {
      .name = std::move(name),
      .value = std::move(value),
      .help = std::move(help),
      .set = [set = std::move(set)](const std::string& text) { set(without_outer_quotes(text)); },
      .one_dash = true};
}

Setter first_wins(std::string& target) {
  return [&target](const std::string& text) {
    if (text.empty()) throw UsageError("the value is empty");
    if (target.empty()) target = text;
  };
}

Setter appends_to(std::vector<std::string>& target) {
  return [&target](const std::string& text) { target.push_back(text); };
}

Setter refuses(const char* why) {
  return [why](const std::string& /*text*/) { throw UsageError(why); };
}

Setter accepts_only(const char* only) {
  return [only](const std::string& text) {
    if (is_hadoop_class(text, only)) return;
    throw UsageError(fmt::format("{} is not supported; only {} is", printable(text), only));
  };
}

cli::OptionGroup job_flags(Options& options, Flags& flags) {
  return {
      "Job",
      {hadoop_flag("input", "PATH...",
                   "Read these files, folders or globs; commas separate them too",
                   [&](const std::string& list) {
                     const std::vector<std::string> paths = split_paths(list);
                     if (paths.empty()) throw UsageError("the value is empty");
                     options.inputs.insert(options.inputs.end(), paths.begin(), paths.end());
                   }),
       hadoop_flag("output", "DIR", "Make this folder of part files; - is standard output",
                   [set = first_wins(options.output)](const std::string& path) {
                     set(without_file_scheme(path));
                   }),
       hadoop_flag("mapper", "COMMAND", "Run this, without a shell, on each split of the input",
                   first_wins(flags.mapper)),
       hadoop_flag("combiner", "COMMAND", "Run this on each sorted partition of a mapper's output",
                   first_wins(flags.combiner)),
       hadoop_flag("reducer", "COMMAND",
                   "Run this on each sorted partition; aggregate is built in, and NONE makes the "
                   "job map-only",
                   first_wins(flags.reducer)),
       hadoop_flag("numReduceTasks", "N", "Make this many partitions (default 1; 0 for map-only)",
                   [&](const std::string& text) {
                     const auto count = static_cast<int>(cli::parse_number(text, 0, kMaxReducers));
                     if (!flags.reducers) flags.reducers = count;
                   }),
       hadoop_flag("partitioner", "CLASS", "HashPartitioner (default) or KeyFieldBasedPartitioner",
                   first_wins(flags.partitioner)),
       hadoop_flag("file", "PATH...", "Ship these files to the commands' working folder",
                   appends_to(flags.files)),
       hadoop_flag("files", "PATH[#NAME],...", "Ship these files, perhaps under other names",
                   appends_to(flags.files)),
       hadoop_flag("cmdenv", "NAME=VALUE", "Set a variable for the commands",
                   appends_to(flags.variables)),
       hadoop_flag("D", "NAME=VALUE", "Set a job property, such as a separator or the key fields",
                   std::bind_front(&Properties::assign, &flags.properties)),
       hadoop_flag("jobconf", "NAME=VALUE", "The same as -D",
                   std::bind_front(&Properties::assign, &flags.properties)),
       hadoop_flag("lazyOutput", "", "Leave out empty part files",
                   [&](const std::string& /*text*/) { flags.lazy_output = true; }),
       cli::overwrite_option(options), cli::encoding_option(options)}};
}

// Those that the help leaves out.
void add_other_flags(Flags& flags, std::vector<cli::Option>& options) {
  const Setter ignores = [](const std::string& /*text*/) {};
  const Setter only_local = [](const std::string& text) {
    if (text != "local" && !text.starts_with("file:")) {
      throw UsageError("jobs run on this machine's files; leave it out");
    }
  };
  const std::pair<const char*, Setter> others[] = {
      {"cacheFile", appends_to(flags.files)},
      {"inputformat", accepts_only("TextInputFormat")},
      {"outputformat", accepts_only("TextOutputFormat")},
      {"io", accepts_only("text")},
      {"fs", only_local},
      {"jt", only_local},
      {"archives", refuses(kArchiveAdvice)},
      {"cacheArchive", refuses(kArchiveAdvice)},
      {"inputreader", refuses("it is not supported; input can be read only as lines")},
      {"conf", refuses("files of properties are not supported; give each with -D NAME=VALUE")},
      {"libjars", ignores},
      {"mapdebug", ignores},
      {"reducedebug", ignores}};
  for (const auto& [name, set] : others) options.push_back(hadoop_flag(name, "VALUE", "", set));
  options.push_back(hadoop_flag("verbose", "", "", ignores));
}

const cli::Option* find_option(const cli::Command& command, std::string_view word) {
  if (!word.starts_with('-')) return nullptr;
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  for (const cli::OptionGroup& group : command.groups) {
    const auto found = std::ranges::find(group.options, word, &cli::Option::name);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

// Rewrites Hadoop's flags as --name=value, one for each value, and leaves the other words alone.
std::vector<std::string> in_gnu_spelling(const cli::Command& command,
                                         std::span<const std::string> words) {
  std::vector<std::string> spelled;
  const cli::Option* list = nullptr;  // the last option, if it takes any number of words
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (list != nullptr && (*word == "-" || !word->starts_with('-'))) {
      spelled.push_back(fmt::format("--{}={}", list->name, *word));
      continue;
    }
    const cli::Option* option = find_option(command, *word);
    list = option != nullptr && option->value == "PATH..." ? option : nullptr;
    if (option == nullptr) {
      if (*word == "-help" || *word == "-info") throw cli::HelpWanted();
      // The parser would take -help-me for -h, and -query for -q.
      if (word->size() > 2 && word->starts_with('-') && (*word)[1] != '-' && (*word)[1] != 'D') {
        throw UsageError("unknown option " + printable(*word));
      }
      spelled.push_back(word->starts_with("-D") ? "--D=" + word->substr(2) : *word);
    } else if (option->value.empty()) {
      spelled.push_back("--" + option->name);
    } else if (word + 1 == words.end() || find_option(command, word[1]) != nullptr) {
      throw UsageError(option->spelling() + " needs a value");
    } else {
      spelled.push_back(fmt::format("--{}={}", option->name, *++word));
    }
  }
  return spelled;
}

void parse_flags(const cli::Command& command, std::span<const std::string> words,
                 const Options& options) {
  const std::vector<std::string> others = cli::parse(command, in_gnu_spelling(command, words));
  if (!others.empty()) {
    throw UsageError(
        fmt::format("\"{}\" belongs to no option; put quotes around a command of several words",
                    printable(others[0])));
  }
  if (options.inputs.empty()) throw UsageError("no input: name a file or a folder with -input");
  if (options.output.empty()) throw UsageError("no output: name a new folder with -output");
}

}  // namespace

cli::Command streaming_command(const GpuSupport* gpu) {
  const auto with = std::make_shared<TypedJob>();
  cli::OptionGroup job = job_flags(with->options, with->flags);
  add_other_flags(with->flags, job.options);
  return {.name = "gpumr streaming",
          .summary = "Run a Hadoop Streaming job, with the same part files",
          .arguments = "-input PATH... -output DIR [OPTION]...",
          .description =
              "It stands in for `hadoop jar hadoop-streaming.jar`. A mapper reads lines and prints "
              "a key, a tab and a value on each of its own. A reducer reads those of its "
              "partition, sorted by key and then by value. Tasks run on every core. As in Hadoop, "
              "there is a mapper for each file or 32 MiB of it, and one reducer; -D "
              "mapreduce.job.maps=N "
              "and -numReduceTasks N make more.",
          .examples = {{"gpumr streaming -input books/ -output out/ -mapper 'python3 map.py' "
                        "-reducer 'python3 reduce.py' -file map.py -file reduce.py",
                        "A job of two scripts"},
                       {"gpumr streaming -input access.log -output - -mapper 'cut -d\" \" -f1' "
                        "-reducer 'uniq -c'",
                        "Requests by client, on standard output"}},
          .groups = {std::move(job), cli::resource_options(with->options),
                     cli::report_options(with->options)},
          .run = [with, gpu](const cli::Command& command, std::span<const std::string> words) {
            parse_flags(command, words, with->options);
            std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, exit statuses are lost
            return run_streaming(make_job(with->flags), with->options, gpu);
          }};
}

}  // namespace gpumr::streaming
