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
  // Under CutRule::prefer_line_ends, ranges hold whole lines.
  // A file that must be decoded is read whole by the range that starts at 0, and by no other.
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;

  // A job wrote it, so what looks like a byte-order mark or a format's signature is part of a key.
  bool is_verbatim = false;
};

// Expands folders and globs in `context.options().inputs`, in a repeatable order, never entering
// the output folder. Throws, before any work, for a path that is missing or is a URL, and for an
// unknown encoding. Sets the report's `input_files` and the progress's `total_input_bytes`, which
// is an estimate where files are too many to look at each.
std::vector<InputFile> find_input_files(Context& context, bool enters_subfolders = true);

// The bytes of a regular file, looked up if not yet known; nothing for a pipe.
std::optional<std::uint64_t> stored_size(const InputFile& file);

// Whether byte ranges divide the work on this file: it is regular and needs no decoding.
bool is_splittable(const InputFile& file, const Context& context);

struct InputSize {
  std::uint64_t stored_bytes = 0;
  std::uint64_t text_bytes = 0;  // after decompression, as the suffixes suggest
};
// Looks at a sample of the files whose size is unknown. Nothing if there is a pipe.
std::optional<InputSize> estimate_size(const std::vector<InputFile>& files);

}  // namespace gpumr
