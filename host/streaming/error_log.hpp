// What commands print on standard error: counters, and lines for the user.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "gpumr/host/base/context.hpp"

namespace gpumr::streaming {

// The job's. Any thread may use it.
class JobLog {
 public:
  explicit JobLog(Context& context);

  // Passes whole lines on to standard error. On a terminal, control characters are escaped.
  void print(std::string_view lines);
  void count(std::string_view counter, std::int64_t amount);
  // Only the first warning of a kind is kept, with how many there were.
  void warn(const char* kind, std::string message);
  // Adds the counters and the warnings to the report.
  void finish();

 private:
  struct Warning {
    std::string first;
    std::uint64_t times = 0;
  };

  Context& context_;
  bool to_terminal_;
  std::mutex print_mutex_;
  std::mutex mutex_;
  std::map<std::string, std::uint64_t, std::less<>> counters_;  // unsigned, so that they wrap
  std::map<std::string_view, Warning> warnings_;
};

// One process's standard error.
class ErrorStream {
 public:
  ErrorStream(JobLog& log, std::string_view reporter_prefix)
      : log_(log), prefix_(reporter_prefix) {}

  void add(std::string_view bytes);
  void finish();
  // The last few lines that were not reports, safe to print, each indented after an LF.
  std::string tail() const;

 private:
  void add_line(std::string_view line, std::string& plain);
  bool report(std::string_view text);

  JobLog& log_;
  std::string_view prefix_;
  std::string open_line_;
  std::string tail_;
};

}  // namespace gpumr::streaming
