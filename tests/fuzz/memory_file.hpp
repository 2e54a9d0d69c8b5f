// A file that holds a fuzzer's input and touches no disk.
#pragma once

#include <sys/mman.h>

#include <string>
#include <string_view>

#include "gpumr/host/base/file.hpp"

namespace gpumr::testing {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes)
      : file_(Descriptor(memfd_create("input", 0)), "input") {
    file_.write_at(bytes, 0);
  }

  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.fd()); }

 private:
  File file_;
};

}  // namespace gpumr::testing
