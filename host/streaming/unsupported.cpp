#include "gpumr/host/streaming/unsupported.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/names.hpp"
#include "gpumr/host/streaming/java.hpp"
#include "gpumr/host/streaming/words.hpp"

namespace gpumr::streaming {
namespace {

constexpr const char* kOnlyText = "commands can exchange only lines of text";
constexpr const char* kUseCmdenv = "it is not supported; set variables with -cmdenv NAME=VALUE";

struct Refusal {
  std::string_view name;      // or the start of some, if it ends in a dot
  std::string_view harmless;  // the value that changes nothing, if there is one
  const char* why;
};

constexpr Refusal kRefusals[] = {
    {"mapreduce.output.fileoutputformat.compress", "false",
     "compressed output is not supported; compress the part files afterwards"},
    {"mapreduce.fileoutputcommitter.marksuccessfuljobs", "true", "_SUCCESS is always written"},
    {"textinputformat.record.delimiter", "", "only LF, CR and CRLF can end a record"},
    {"mapreduce.input.linerecordreader.line.maxlength", "2147483647",
     "long lines cannot be skipped; drop them in the mapper"},
    {"mapreduce.input.fileinputformat.inputdir", "", "name every input with -input"},
    {"stream.map.input", "text", kOnlyText},
    {"stream.map.output", "text", kOnlyText},
    {"stream.reduce.input", "text", kOnlyText},
    {"stream.reduce.output", "text", kOnlyText},
    {"stream.recordreader.", "", "input can be read only as lines"},
    {"mapreduce.job.cache.archives", "", kArchiveAdvice},
    {"tmparchives", "", kArchiveAdvice},
    {"mapred.child.env", "", kUseCmdenv},
    {"mapreduce.map.env", "", kUseCmdenv},
    {"mapreduce.map.env.", "", kUseCmdenv},
    {"mapreduce.reduce.env", "", kUseCmdenv},
    {"mapreduce.reduce.env.", "", kUseCmdenv},
};

// The job reads the first two, and the others leave the result as it is.
constexpr std::string_view kAcceptedClasses[] = {
    "mapreduce.job.output.key.comparator.class",
    "mapred.partitioner.class",
    "mapreduce.job.map.output.collector.class",
    "mapreduce.job.reduce.shuffle.consumer.plugin.class",
    "mapreduce.job.speculator.class",
    "mapred.output.committer.class",
    "mapreduce.outputcommitter.factory.class"};

bool names_unsupported_class(std::string_view name, std::string_view value) {
  return name.ends_with(".class") && (name.starts_with("mapred") || name.starts_with("stream.")) &&
         std::ranges::count(kAcceptedClasses, name) == 0 &&
         !is_hadoop_class(value, "TextInputFormat") &&
         !is_hadoop_class(value, "TextOutputFormat") && !is_hadoop_class(value, "Text");
}

}  // namespace

void refuse_unsupported(const Properties& properties) {
  for (const auto& property : properties.all()) {
    const std::string& name = property.first;
    const std::optional<std::string> value = properties.find(name);
    if (!value) continue;
    for (const auto& [refused, harmless, why] : kRefusals) {
      const bool matches = refused.ends_with('.') ? name.starts_with(refused) : name == refused;
      if (matches && (harmless.empty() || !same_letters(java::trim(*value), harmless))) {
        properties.refuse(name, why);
      }
    }
    if (names_unsupported_class(name, *value)) {
      properties.refuse(name, fmt::format("the Java class {} is not supported", printable(*value)));
    }
  }
}

bool is_hadoop_class(std::string_view name, std::string_view simple_name) {
  name = java::trim(name);
  return name == simple_name || (name.starts_with("org.apache.hadoop.") &&
                                 name.substr(name.rfind('.') + 1) == simple_name);
}

bool looks_like_java_class(std::string_view command) {
  const std::vector<std::string> parts = split_at(command, ".");
  return command.find_first_of(" /-") == command.npos && parts.size() >= 2 &&
         parts.back().size() > 1 && parts.back()[0] >= 'A' && parts.back()[0] <= 'Z';
}

}  // namespace gpumr::streaming
