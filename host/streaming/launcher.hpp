// Starts a job's commands, each with its task's variables, in its worker's folder.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpumr/host/streaming/child.hpp"

namespace gpumr::streaming {

enum class Role : std::uint8_t { mapper, combiner, reducer };

struct TaskId {
  Role role;
  int number;  // of the split, or of a reducer's partition
  unsigned worker;
};

class Launcher {
 public:
  // Throws, before any work, for a command that could not start.
  Launcher(const Job& job, const std::vector<Split>& splits, Context& context);

  // What messages call the task's input.
  std::string input_name(const TaskId& task) const;
  Child start(const TaskId& task, TakeLines take);
  // Reports what the commands counted, and what was odd about them.
  void finish() { log_.finish(); }

 private:
  std::vector<std::string> environment(const TaskId& task, const std::string& folder) const;

  const Job& job_;
  const std::vector<Split>& splits_;
  Context& context_;
  JobLog log_;
  std::optional<WorkFolders> folders_;
  std::array<std::string, 3> commands_;  // by Role
  std::array<std::vector<std::string>, 3> arguments_;
  std::string id_;
  Properties properties_;
  StringMap inherited_;
};

}  // namespace gpumr::streaming
