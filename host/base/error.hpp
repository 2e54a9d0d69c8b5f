// The exceptions that gpumr throws. A message reads "PATH: cause" and says what to do.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpumr {

// The job failed: exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The options make no sense: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// A system call failed.
class SystemError : public Error {
 public:
  // "PATH: cannot ACTION: strerror(code)", and advice for the codes that have some.
  SystemError(std::string_view path, std::string_view action, int code);
  int code() const { return code_; }

 private:
  int code_;
};

// Cancel::request() stopped the job.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

// Whoever read the result has gone. The command line ends silently.
class ClosedPipe : public Error {
 public:
  ClosedPipe() : Error("the output pipe is closed") {}
};

// Users' bytes made safe for a terminal: control characters and invalid UTF-8 are escaped, and
// whatever follows `max_bytes` becomes "...".
std::string printable(std::string_view bytes, std::size_t max_bytes = 4096);

// "1.5 GiB".
std::string readable_size(std::size_t bytes);

}  // namespace gpumr
