// A running command. One thread serves its three pipes, none of which can hold up another.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "gpumr/host/streaming/error_log.hpp"
#include "gpumr/host/streaming/job.hpp"
#include "gpumr/host/streaming/line_buffer.hpp"
#include "gpumr/host/streaming/process.hpp"

namespace gpumr::streaming {

// Its calls throw if the command fails. When destroyed, it ends the command and all that it
// started.
class Child {
 public:
  // Gives lines to add to a failure's message, from the end of standard error.
  using Advise = std::function<std::string(const std::string& errors)>;

  // `title` starts its messages: "INPUT: the mapper `cat`". `take` gets its output.
  Child(const Launch& launch, std::string title, TakeLines take, Advise advise, const Job& job,
        JobLog& log, Context& context);

  // Returns false if the command has stopped reading.
  bool write(std::string_view bytes);
  // Closes its input, and waits for its exit and the end of its output.
  void finish();

 private:
  // Returns false if nothing happened in that time.
  bool serve(std::string_view& pending, int timeout_ms);
  std::size_t write_input(std::string_view& pending);
  std::size_t read_output();
  std::size_t read_errors();
  void check_exit();
  [[noreturn]] void throw_failure();

  std::string title_;
  Advise advise_;
  const Job& job_;
  JobLog& log_;
  const Cancel& cancel_;
  LineBuffer output_;
  ErrorStream errors_;
  Process process_;
  std::optional<Exit> exit_;
  std::uint64_t offered_bytes_ = 0;
  bool stopped_reading_ = false;
  bool is_slow_ = false;
};

}  // namespace gpumr::streaming
