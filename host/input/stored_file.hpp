// An open input, before any decoding.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gpumr/host/base/file.hpp"

namespace gpumr {

// What messages call an input.
inline std::string display_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

// Lets a pipe hold enough that its two ends seldom wait for each other, if the system allows.
void enlarge_pipe(int fd);

class StoredFile {
 public:
  // Never waits, not even for a FIFO's writer.
  explicit StoredFile(const std::string& path);

  const File& file() const { return file_; }
  const std::string& name() const { return file_.name(); }
  // When it was opened. 0 for whatever must be read in order to its end: pipes, devices, and files
  // whose size may mean nothing, as in /proc and /sys.
  std::uint64_t size() const { return size_; }

  // Offsets count from where the file stood when it was opened, as standard input's may not be 0.
  // Throws if the file ends first.
  void read_exactly(std::span<char> into, std::uint64_t offset) const;
  // Enough of the first bytes to tell the format.
  std::string head() const;
  // Leaves standard input where reading it in order would.
  void mark_read() const;

 private:
  File file_;
  bool is_inherited_;
  std::uint64_t base_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace gpumr
