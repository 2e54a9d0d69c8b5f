// File descriptors, with errors that name the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace gpumr {

class Cancel;

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Every call retries after EINTR and short transfers, and throws SystemError.
class File {
 public:
  File() = default;
  File(Descriptor descriptor, std::string name)
      : descriptor_(std::move(descriptor)), name_(std::move(name)) {}
  // open(2), with O_CLOEXEC added.
  static File open(const std::string& path, int flags, unsigned mode = 0666);
  // A second descriptor for an inherited one, such as standard output.
  static File duplicate(int fd, std::string name);

  int fd() const { return descriptor_.get(); }
  const std::string& name() const { return name_; }
  explicit operator bool() const { return static_cast<bool>(descriptor_); }

  // Waits for some bytes, or for `cancel`. Returns 0 at the end.
  std::size_t read_some(std::span<char> into, const Cancel& cancel) const;
  // Fills `into` unless the file ends first.
  std::size_t read_at(std::span<char> into, std::uint64_t offset) const;
  // Waits for room, or for `cancel`. Throws ClosedPipe where nobody reads.
  void write(std::string_view bytes, const Cancel& cancel) const;
  void write_at(std::string_view bytes, std::uint64_t offset) const;
  void sync() const;
  // Reports what the destructor would hide.
  void close();

 private:
  Descriptor descriptor_;
  std::string name_;
};

}  // namespace gpumr
