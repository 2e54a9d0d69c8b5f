#include "gpumr/host/streaming/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/names.hpp"
#include "gpumr/host/streaming/java.hpp"

namespace gpumr::streaming {
namespace {

// Hadoop's limit, which also ends a loop of references.
constexpr int kMostExpansions = 20;

struct Renamed {
  std::string_view old_name;
  std::string_view name;
};

constexpr Renamed kRenamed[] = {
    {"map.input.file", "mapreduce.map.input.file"},
    {"map.input.length", "mapreduce.map.input.length"},
    {"map.input.start", "mapreduce.map.input.start"},
    {"map.output.key.field.separator", "mapreduce.map.output.key.field.separator"},
    {"mapred.cache.archives", "mapreduce.job.cache.archives"},
    {"mapred.cache.files", "mapreduce.job.cache.files"},
    {"mapred.input.dir", "mapreduce.input.fileinputformat.inputdir"},
    {"mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"},
    {"mapred.job.id", "mapreduce.job.id"},
    {"mapred.job.name", "mapreduce.job.name"},
    {"mapred.job.queue.name", "mapreduce.job.queuename"},
    {"mapred.linerecordreader.maxlength", "mapreduce.input.linerecordreader.line.maxlength"},
    {"mapred.map.child.env", "mapreduce.map.env"},
    {"mapred.map.tasks", "mapreduce.job.maps"},
    {"mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize"},
    {"mapred.output.compress", "mapreduce.output.fileoutputformat.compress"},
    {"mapred.output.dir", "mapreduce.output.fileoutputformat.outputdir"},
    {"mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"},
    {"mapred.output.value.groupfn.class", "mapreduce.job.output.group.comparator.class"},
    {"mapred.reduce.child.env", "mapreduce.reduce.env"},
    {"mapred.reduce.tasks", "mapreduce.job.reduces"},
    {"mapred.task.id", "mapreduce.task.attempt.id"},
    {"mapred.task.is.map", "mapreduce.task.ismap"},
    {"mapred.task.partition", "mapreduce.task.partition"},
    {"mapred.task.timeout", "mapreduce.task.timeout"},
    {"mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"},
    {"mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"},
    {"mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator"},
    {"mapred.tip.id", "mapreduce.task.id"},
};

std::string new_name(std::string_view name) {
  const Renamed* renamed = std::ranges::find(kRenamed, name, &Renamed::old_name);
  return std::string(renamed == std::end(kRenamed) ? name : renamed->name);
}

std::string variable_name(std::string_view property) {
  std::string name(property);
  std::ranges::replace_if(
      name,
      [](char c) { return (c < '0' || c > '9') && (ascii_lower(c) < 'a' || ascii_lower(c) > 'z'); },
      '_');
  return name;
}

// "NAME", "NAME-DEFAULT" for where it is not set, or "NAME:-DEFAULT" for where it is empty too.
std::optional<std::string> from_environment(const std::string& reference) {
  const std::size_t dash = reference.find('-');
  const bool has_colon = dash != reference.npos && dash > 0 && reference[dash - 1] == ':';
  const char* value = secure_getenv(reference.substr(0, has_colon ? dash - 1 : dash).c_str());
  if (value != nullptr && !(has_colon && *value == '\0')) return value;
  return dash == reference.npos ? std::nullopt : std::optional(reference.substr(dash + 1));
}

}  // namespace

void Properties::set(std::string_view name, std::string value) {
  values_[new_name(name)] = std::move(value);
  typed_names_[new_name(name)] = name;
}

void Properties::assign(std::string_view setting) {
  const std::size_t equals = setting.find('=');
  const std::string_view name = java::trim(setting.substr(0, equals));
  if (equals == setting.npos || name.empty()) {
    throw UsageError(fmt::format("\"{}\" is not of the form NAME=VALUE", printable(setting)));
  }
  set(name, std::string(setting.substr(equals + 1)));
}

std::optional<std::string> Properties::find(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return std::nullopt;
  std::string value = expand(name, found->second);
  return value.empty() ? std::nullopt : std::optional(std::move(value));
}

std::int64_t Properties::number(std::string_view name, std::int64_t otherwise,
                                std::int64_t most) const {
  const auto text = find(name);
  if (!text) return otherwise;
  const auto number = java::parse_long(java::trim(*text));
  if (!number || *number < 0 || *number > most) {
    refuse(name, fmt::format("\"{}\" is not a whole number from 0 to {}", printable(*text), most));
  }
  return *number;
}

bool Properties::flag(std::string_view name, bool otherwise) const {
  const auto text = find(name);
  if (!text) return otherwise;
  if (same_letters(java::trim(*text), "true")) return true;
  if (same_letters(java::trim(*text), "false")) return false;
  refuse(name, fmt::format("\"{}\" is neither true nor false", printable(*text)));
}

void Properties::export_to(StringMap& environment) const {
  for (const auto& [name, value] : values_) environment[variable_name(name)] = expand(name, value);
  for (const auto& [old_name, name] : kRenamed) {
    if (values_.contains(name)) environment[variable_name(old_name)] = text(name);
  }
}

void Properties::refuse(std::string_view name, std::string_view why) const {
  const auto typed = typed_names_.find(name);
  throw UsageError(
      fmt::format("{}: {}", printable(typed == typed_names_.end() ? name : typed->second), why));
}

// Inner references come first. As in Hadoop, an unknown one ends the expansion.
std::string Properties::expand(std::string_view name, std::string value) const {
  for (int step = 0, from = 0; step <= kMostExpansions;) {
    const std::size_t open = value.find("${", from);
    if (open == value.npos) return value;
    const std::size_t close = value.find_first_of("}$ ", open + 2);
    if (close == value.npos || value[close] != '}' || close == open + 2) {
      from = static_cast<int>(open) + 2;
      continue;
    }
    const auto replacement = look_up(value.substr(open + 2, close - open - 2));
    const std::size_t bytes = close + 1 - open;
    if (!replacement || replacement->find(value.substr(open, bytes)) != value.npos) return value;
    value.replace(open, bytes, *replacement);
    from = 0;
    ++step;
  }
  refuse(name, fmt::format("it has more than {} ${{...}} references, or a loop of them",
                           kMostExpansions));
}

std::optional<std::string> Properties::look_up(const std::string& reference) const {
  if (const auto found = values_.find(new_name(reference)); found != values_.end()) {
    return found->second;
  }
  if (reference.starts_with("env.")) return from_environment(reference.substr(4));
  if (reference == "user.name") return from_environment("USER");
  if (reference == "user.home") return from_environment("HOME");
  if (reference == "user.dir") return from_environment("PWD");
  return std::nullopt;
}

}  // namespace gpumr::streaming
