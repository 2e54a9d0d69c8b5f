#include "gpumr/host/cli/job_options.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/cli/process.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr::cli {
namespace {

constexpr unsigned kMostThreads = 4096;

// NAME=VALUE, for tests and benchmarks.
void tune(Tuning& tuning, const std::string& setting) {
  static const std::map<std::string, std::size_t Tuning::*> sizes{
      {"block_bytes", &Tuning::block_bytes}, {"device_block_bytes", &Tuning::device_block_bytes},
      {"table_slots", &Tuning::table_slots}, {"spill_bytes", &Tuning::spill_bytes},
      {"range_bytes", &Tuning::range_bytes}, {"gpu_after_bytes", &Tuning::gpu_after_bytes}};
  const std::string name = setting.substr(0, setting.find('='));
  const std::string value = setting.substr(std::min(name.size() + 1, setting.size()));
  if (name == "no_table") {
    tuning.no_table = true;
  } else if (name == "hash_bits") {
    tuning.hash_bits = static_cast<int>(parse_number(value, 0, 64));
  } else if (sizes.contains(name)) {
    tuning.*sizes.at(name) = parse_size(value);
  } else {
    throw UsageError("nothing is called " + printable(name));
  }
}

}  // namespace

Options command_defaults() {
  return {.output = "",
          .progress = isatty(STDERR_FILENO) != 0,
          .cancel = &signal_cancel(),
          .exiting = true};
}

OptionGroup path_options(Options& options) {
  Option output =
      text("output", "DIR", options.output, "Write here, and take every path as an input");
  output.letter = 'o';
  return {"Paths", {output, overwrite_option(options), encoding_option(options)}};
}

Option overwrite_option(Options& options) {
  return flag("overwrite", options.overwrite,
              "Replace an earlier job's output, once the new one is complete");
}

Option encoding_option(Options& options) {
  return text("encoding", "NAME", options.encoding,
              "Convert the input from this encoding, such as GBK or LATIN1");
}

Option reducers_option(Options& options) {
  return number("reducers", options.reducers, 1, kMaxReducers, "Write this many part files");
}

OptionGroup resource_options(Options& options) {
  return {"Resources",
          {choice("backend", options.backend, {"auto", "gpu", "cpu"},
                  "Where to run; auto takes whichever will finish first"),
           number("device", options.device, 0, 1023, "Use this GPU (default 0)"),
           number("threads", options.threads, 1, kMostThreads,
                  "Use this many threads (default: every CPU allowed)"),
           size("memory", options.memory,
                "Stay within this much memory, such as 512M or 8G, spilling the rest to disk"),
           size("gpu-memory", options.gpu_memory, "Stay within this much of the GPU's memory"),
           text("temp-dir", "DIR", options.temp_dir,
                "Spill here (default: $TMPDIR, else beside the output)"),
           {"tune", "SETTING", "",
            [&](const std::string& setting) { tune(options.tuning, setting); }}}};
}

OptionGroup report_options(Options& options) {
  return {"Reporting",
          {text("stats", "FILE", options.stats, "Write counters, times and peak memory as JSON"),
           {"quiet",
            "",
            "Show no progress bar and no summary",
            [&](const std::string&) { options.progress = false; },
            {},
            'q'}}};
}

void parse_job(const Command& command, std::span<const std::string> words, Options& options) {
  options.inputs = parse(command, words);
  if (options.inputs.empty())
    throw UsageError("no input: name a file or a folder, or - for standard input");
  if (!options.output.empty()) return;
  if (options.inputs.size() == 1) {
    options.output = Options().output;
    return;
  }
  options.output = options.inputs.back();
  options.inputs.pop_back();
  if (options.output.empty()) throw UsageError("the output's name is empty");
  if (options.output.find_first_of("*?[{") != std::string::npos &&
      ::access(options.output.c_str(), F_OK) != 0) {
    throw UsageError(
        fmt::format("{}: the last path is the output, but looks like a glob; name the "
                    "output with -o, or use -o - for standard output",
                    printable(options.output)));
  }
}

}  // namespace gpumr::cli
