#include "gpumr/host/streaming/job.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "gpumr/host/base/names.hpp"
#include "gpumr/host/streaming/java.hpp"
#include "gpumr/host/streaming/unsupported.hpp"
#include "gpumr/host/streaming/words.hpp"

namespace gpumr::streaming {
namespace {

// Empty for the identity.
std::string command_of(const Job& job, const char* flag, const std::string& command,
                       const char* identity) {
  if (command.empty() || is_hadoop_class(command, identity)) return "";
  if (split_command(command).empty())
    throw UsageError(fmt::format("{}: the command is empty", flag));
  if (looks_like_java_class(command) && access(command.c_str(), F_OK) != 0 &&
      std::ranges::count(job.files, command, &ShippedFile::name) == 0) {
    throw UsageError(fmt::format("{}: the Java class {} is not supported; give a command", flag,
                                 printable(command)));
  }
  return command;
}

void read_commands(const Flags& flags, Job& job) {
  job.reducers =
      flags.reducers
          ? *flags.reducers
          : static_cast<int>(flags.properties.number("mapreduce.job.reduces", 1, kMaxReducers));
  if (flags.reducer == "NONE") job.reducers = 0;
  job.mapper = command_of(job, "-mapper", flags.mapper, "IdentityMapper");
  if (job.reducers == 0) return;
  job.aggregates = same_letters(flags.reducer, "aggregate") ||
                   is_hadoop_class(flags.reducer, "ValueAggregatorReducer");
  if (job.aggregates) return;
  job.reducer = command_of(job, "-reducer", flags.reducer, "IdentityReducer");
  job.combiner = command_of(job, "-combiner", flags.combiner, "IdentityReducer");
}

void read_input(const Properties& properties, Job& job) {
  const std::string folders = "mapreduce.input.fileinputformat.input.dir.";
  job.enters_subfolders = properties.flag(folders + "recursive", false) ||
                          !properties.flag(folders + "nonrecursive.ignore.subdirs", false);
  SplitRules& splits = job.splits;
  splits.tasks = properties.number("mapreduce.job.maps", 1, INT_MAX);
  splits.least_bytes =
      properties.number("mapreduce.input.fileinputformat.split.minsize", 1, INT64_MAX);
  splits.block_bytes = properties.number("fs.local.block.size", 32 * kMiB, INT64_MAX);
}

LineFormat line_format(const Properties& properties, const char* side) {
  return {properties.text(fmt::format("stream.{}.output.field.separator", side), "\t"),
          static_cast<int>(
              properties.number(fmt::format("stream.num.{}.output.key.fields", side), 1, INT_MAX))};
}

void read_formats(const Properties& properties, Job& job) {
  if (job.mapper.empty()) {
    job.offset_separator = job.map_output.separator;
  } else {
    if (!properties.flag("stream.map.input.ignoreKey", true)) {
      job.offset_separator = properties.text("stream.map.input.field.separator", "\t");
    }
    job.map_output = line_format(properties, "map");
  }
  job.reduce_input_separator = properties.text("stream.reduce.input.field.separator", "\t");
  job.reduce_output = line_format(properties, "reduce");
  job.output_separator = properties.text("mapreduce.output.textoutputformat.separator", "\t");
}

KeyFields key_fields(const char* name, Job& job) {
  KeyFields fields{.separator =
                       job.properties.text("mapreduce.map.output.key.field.separator", "\t")};
  const std::string options = job.properties.text(name);
  std::vector<std::string> ignored;
  try {
    fields.ranges = parse_key_ranges(options, ignored);
  } catch (const UsageError& error) {
    job.properties.refuse(name, error.what());
  }
  for (const std::string& word : ignored) {
    job.notices.push_back(fmt::format(
        "{}: ignored \"{}\", as Hadoop does; it knows -k, -n, -r and -nr", name, printable(word)));
  }
  return fields;
}

void read_partitioner(const std::string& flag, Job& job) {
  constexpr const char* kProperty = "mapred.partitioner.class";
  constexpr const char* kFieldCount = "num.key.fields.for.partition";
  const Properties& properties = job.properties;
  const std::string name = flag.empty() ? properties.text(kProperty, "HashPartitioner") : flag;
  if (is_hadoop_class(name, "HashPartitioner")) {
    job.shuffle.partition_by = job.mapper.empty() ? PartitionBy::offset : PartitionBy::text;
    return;
  }
  if (!is_hadoop_class(name, "KeyFieldBasedPartitioner")) {
    properties.refuse(flag.empty() ? kProperty : "-partitioner",
                      fmt::format("the Java class {} is not supported; HashPartitioner and "
                                  "KeyFieldBasedPartitioner are",
                                  printable(name)));
  }
  job.shuffle.partition_by = PartitionBy::key_fields;
  job.shuffle.partitioner = key_fields("mapreduce.partition.keypartitioner.options", job);
  if (properties.find(kFieldCount)) {
    const std::size_t count = properties.number(kFieldCount, 0, INT_MAX);
    job.shuffle.partitioner.ranges.assign(count > 0 ? 1 : 0, {.last_field = count});
  }
}

void read_comparator(Job& job) {
  constexpr const char* kProperty = "mapreduce.job.output.key.comparator.class";
  const std::optional<std::string> name = job.properties.find(kProperty);
  if (name && is_hadoop_class(*name, "KeyFieldBasedComparator")) {
    job.shuffle.comparator = key_fields("mapreduce.partition.keycomparator.options", job);
  } else if (name && !is_hadoop_class(*name, "Text$Comparator")) {
    job.properties.refuse(
        kProperty, fmt::format("the Java class {} is not supported; KeyFieldBasedComparator is",
                               printable(*name)));
  } else if (job.mapper.empty()) {
    job.shuffle.comparator.ranges = {{.numeric = true}};
  }
}

void read_variables(const Flags& flags, Job& job) {
  for (const std::string& list : flags.variables) {
    for (const std::string& setting : split_at(list, " ")) {
      if (const std::size_t equals = setting.find('='); equals != setting.npos && equals > 0) {
        job.variables[setting.substr(0, equals)] = setting.substr(equals + 1);
      } else {
        job.notices.push_back(
            fmt::format("-cmdenv: ignored \"{}\", as Hadoop does; a space ends each NAME=VALUE",
                        printable(setting)));
      }
    }
  }
}

}  // namespace

Job make_job(const Flags& flags) {
  const Properties& properties = flags.properties;
  refuse_unsupported(properties);
  Job job{.lazy_output = flags.lazy_output,
          .exit_status_matters = properties.flag("stream.non.zero.exit.is.failure", true),
          .reporter_prefix = properties.text("stream.stderr.reporter.prefix", "reporter:"),
          .properties = properties};
  for (const std::string& list : flags.files) add_shipped_files(list, job.files);
  for (const char* name : {"mapreduce.job.cache.files", "tmpfiles"}) {
    add_shipped_files(properties.text(name), job.files);
  }
  read_commands(flags, job);
  read_input(properties, job);
  read_formats(properties, job);
  read_partitioner(flags.partitioner, job);
  read_comparator(job);
  read_variables(flags, job);
  return job;
}

}  // namespace gpumr::streaming
