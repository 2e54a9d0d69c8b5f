#include "gpumr/host/base/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "gpumr/host/base/cancel.hpp"
#include "gpumr/host/base/error.hpp"

namespace gpumr {
namespace {

// The bytes that a call moved: none if it should only be tried again.
std::size_t moved(ssize_t result, const std::string& name, const char* action) {
  if (result >= 0) return static_cast<std::size_t>(result);
  if (errno == EINTR || errno == EAGAIN) return 0;
  if (errno == EPIPE) throw ClosedPipe();
  throw SystemError(name, action, errno);
}

void wait_for(int fd, short event, const Cancel& cancel) {
  std::array waits{Cancel::Wait{fd, event}};
  cancel.poll(waits);
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

File File::open(const std::string& path, int flags, unsigned mode) {
  Descriptor descriptor(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, mode)));
  if (!descriptor) throw SystemError(path, (flags & O_CREAT) != 0 ? "create" : "open", errno);
  return {std::move(descriptor), path};
}

File File::duplicate(int fd, std::string name) {
  Descriptor descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 3));
  if (!descriptor) throw SystemError(name, "open", errno);
  return {std::move(descriptor), std::move(name)};
}

std::size_t File::read_some(std::span<char> into, const Cancel& cancel) const {
  for (;;) {
    wait_for(fd(), POLLIN, cancel);
    const ssize_t result = ::read(fd(), into.data(), into.size());
    if (result == 0 || moved(result, name_, "read") > 0) return static_cast<std::size_t>(result);
  }
}

std::size_t File::read_at(std::span<char> into, std::uint64_t offset) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t result =
        ::pread(fd(), into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
    if (result == 0) break;
    done += moved(result, name_, "read");
  }
  return done;
}

void File::write(std::string_view bytes, const Cancel& cancel) const {
  while (!bytes.empty()) {
    wait_for(fd(), POLLOUT, cancel);
    bytes.remove_prefix(moved(::write(fd(), bytes.data(), bytes.size()), name_, "write"));
  }
}

void File::write_at(std::string_view bytes, std::uint64_t offset) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t result =
        ::pwrite(fd(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    done += moved(result, name_, "write");
  }
}

void File::sync() const {
  // Some file systems cannot sync a folder.
  if (::fsync(fd()) != 0 && errno != EINVAL) throw SystemError(name_, "sync", errno);
}

void File::close() {
  if (::close(descriptor_.release()) != 0 && errno != EINTR)
    throw SystemError(name_, "write", errno);
}

}  // namespace gpumr
