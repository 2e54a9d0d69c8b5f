#include "gpumr/host/input/stored_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/folder.hpp"
#include "gpumr/host/input/formats.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr {

void enlarge_pipe(int fd) {
  constexpr int kPipeBytes = kMiB;  // the most that Linux allows by default
  if (fcntl(fd, F_GETPIPE_SZ) < kPipeBytes) fcntl(fd, F_SETPIPE_SZ, kPipeBytes);
}

StoredFile::StoredFile(const std::string& path)
    : file_(path == "-" ? File::duplicate(STDIN_FILENO, display_name(path))
                        : File::open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY)),
      is_inherited_(path == "-") {
  const FileStatus status = status_of(file_.fd(), name());
  if (S_ISFIFO(status.st_mode)) enlarge_pipe(file_.fd());
  const bool size_is_nominal = status.st_blocks == 0 && status.st_size == getpagesize();
  if (!S_ISREG(status.st_mode) || size_is_nominal) return;
  const off_t base = is_inherited_ ? lseek(file_.fd(), 0, SEEK_CUR) : 0;
  if (base < 0 || base >= status.st_size) return;
  base_ = base;
  size_ = status.st_size - base;
}

void StoredFile::read_exactly(std::span<char> into, std::uint64_t offset) const {
  if (file_.read_at(into, base_ + offset) == into.size()) return;
  throw Error(fmt::format("{}: the file shrank while it was read; run again once nothing writes it",
                          printable(name())));
}

std::string StoredFile::head() const {
  std::string bytes(std::min<std::uint64_t>(size_, kHeadBytes), '\0');
  read_exactly(bytes, 0);
  return bytes;
}

void StoredFile::mark_read() const {
  if (is_inherited_) lseek(file_.fd(), static_cast<off_t>(base_ + size_), SEEK_SET);
}

}  // namespace gpumr
