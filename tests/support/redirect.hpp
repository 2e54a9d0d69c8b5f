// Pipes and redirected standard streams for tests.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/file.hpp"

namespace gpumr::testing {

struct Pipe {
  explicit Pipe(int flags = 0) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), flags | O_CLOEXEC) != 0) throw SystemError("pipe", "create", errno);
    reader = File(Descriptor(ends[0]), "pipe");
    writer = File(Descriptor(ends[1]), "pipe");
  }

  File reader;
  File writer;
};

// Makes `standard` a copy of `fd` for as long as it lives.
class Redirect {
 public:
  Redirect(int standard, int fd) : standard_(standard), saved_(dup(standard)) {
    std::fflush(nullptr);
    dup2(fd, standard);
  }
  ~Redirect() { dup2(saved_.get(), standard_); }

 private:
  int standard_;
  Descriptor saved_;
};

}  // namespace gpumr::testing
