#include "gpumr/host/streaming/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <filesystem>

#include "gpumr/host/streaming/program_path.hpp"

namespace gpumr::streaming {
namespace {

constexpr std::array kRoleFlags{"-mapper", "-combiner", "-reducer"};
// Linux lets a user's pipes hold 64 MiB in all, and makes later ones tiny.
constexpr std::size_t kAllPipesBytes = 32 * kMiB;

std::string file_url(const std::string& path) {
  return "file:" + std::filesystem::absolute(path).lexically_normal().string();
}

// All that the user typed which may name a file for a command.
std::string settings_of(const Job& job) {
  std::string text = fmt::format("{}\n{}\n{}", job.mapper, job.combiner, job.reducer);
  StringMap variables = job.variables;
  job.properties.export_to(variables);
  for (const auto& [name, value] : variables) text.append("\n").append(value);
  return text;
}

}  // namespace

Launcher::Launcher(const Job& job, const std::vector<Split>& splits, Context& context)
    : job_(job),
      splits_(splits),
      context_(context),
      log_(context),
      commands_{job.mapper, job.combiner, job.reducer},
      id_(fmt::format("local{}_0001", getpid())),
      properties_(job.properties) {
  for (std::size_t role = 0; role < commands_.size(); ++role) {
    if (commands_[role].empty()) continue;
    if (!folders_) folders_.emplace(job.files, settings_of(job), context);
    arguments_[role] =
        resolve_command(kRoleFlags.at(role), commands_[role], job.files, folders_->of_worker(0));
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (const std::size_t equals = variable.find('='); equals != variable.npos) {
      inherited_.emplace(variable.substr(0, equals), variable.substr(equals + 1));
    }
  }
  const std::string& output = context.options().output;
  if (output != "-")
    properties_.set("mapreduce.output.fileoutputformat.outputdir", file_url(output));
  properties_.set("mapreduce.job.id", "job_" + id_);
  properties_.set("mapreduce.job.maps", std::to_string(splits.size()));
  properties_.set("mapreduce.job.reduces", std::to_string(job.reducers));
}

std::string Launcher::input_name(const TaskId& task) const {
  if (task.role == Role::reducer) return fmt::format("partition {}", task.number);
  return splits_[task.number].name();
}

Child Launcher::start(const TaskId& task, TakeLines take) {
  const auto role = static_cast<std::size_t>(task.role);
  const std::string& folder = folders_->of_worker(task.worker);
  const std::size_t share = std::bit_floor(kAllPipesBytes / (2 * context_.threads()));
  return {
      {arguments_.at(role), environment(task, folder), folder, std::clamp(share, 64 * kKiB, kMiB)},
      fmt::format("{}: the {} `{}`", printable(input_name(task)), kRoleFlags.at(role) + 1,
                  printable(commands_.at(role))),
      std::move(take),
      [this, role](const std::string& errors) {
        return folders_->advice_on(errors) + shell_advice(commands_.at(role));
      },
      job_,
      log_,
      context_};
}

std::vector<std::string> Launcher::environment(const TaskId& task,
                                               const std::string& folder) const {
  const bool is_map = task.role != Role::reducer;
  const std::string id = fmt::format("{}_{}_{:06}", id_, is_map ? 'm' : 'r', task.number);
  Properties properties = properties_;
  properties.set("mapreduce.task.partition", std::to_string(task.number));
  properties.set("mapreduce.task.ismap", is_map ? "true" : "false");
  properties.set("mapreduce.task.id", "task_" + id);
  properties.set("mapreduce.task.attempt.id", fmt::format("attempt_{}_0", id));
  if (is_map) {
    const Split& split = splits_[task.number];
    const std::string& path = split.file->path;
    properties.set("mapreduce.map.input.file", file_url(path == "-" ? "/dev/stdin" : path));
    properties.set("mapreduce.map.input.start", std::to_string(split.start));
    properties.set("mapreduce.map.input.length", std::to_string(split.length));
  }
  StringMap variables = inherited_;
  variables["PWD"] = folder;
  properties.export_to(variables);
  for (const auto& [name, value] : job_.variables) variables[name] = value;
  std::vector<std::string> lines;
  for (const auto& [name, value] : variables) lines.push_back(fmt::format("{}={}", name, value));
  return lines;
}

}  // namespace gpumr::streaming
