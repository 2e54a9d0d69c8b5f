// Turns the paths that a user gave into the files to read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpumr/host/base/context.hpp"

namespace gpumr {

struct InputFile {
  std::string path;                   // "-" for standard input
  std::optional<std::uint64_t> size;  // as stored; nothing for a pipe, or if not yet known

  // Only the records that start in these bytes are read, so adjoining ranges share a file exactly.
  // A file that must be decoded is read whole by the range that starts at 0, and by no other.
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;
};

// Expands folders and globs in `context.options().inputs`, in a repeatable order, never entering
// the output folder. Throws, before any work, for a path that is missing or is a URL.
std::vector<InputFile> find_input_files(Context& context);

}  // namespace gpumr
