// A child process, in a session of its own, with pipes for its standard streams.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gpumr/host/base/file.hpp"

namespace gpumr::streaming {

struct Launch {
  std::vector<std::string> arguments;  // the first is a path
  std::vector<std::string> environment;
  std::string folder;
  std::size_t pipe_bytes = 0;  // a wish, for standard input and output
};

struct Exit {
  int status = 0;
  int signal = 0;  // that killed it, or 0

  bool is_success() const { return status == 0 && signal == 0; }
};

class Process {
 public:
  // Our ends, which never block.
  Descriptor in;
  Descriptor out;
  Descriptor err;

  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Ends the whole group: by SIGTERM, and soon after by SIGKILL.
  ~Process();

  // Readable once it has exited. Negative on kernels before 5.3.
  int exit_descriptor() const { return exited_.get(); }
  // Never waits.
  std::optional<Exit> exit() const;

 private:
  pid_t pid_ = 0;
  Descriptor exited_;
};

}  // namespace gpumr::streaming
