// What a folder holds, and what a path leads to.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpumr {

struct FolderEntry {
  std::string name;
  bool is_regular;  // a file, and not a link to one
};

// In byte order, without "." and "..". An empty path is the working folder.
std::vector<FolderEntry> list_folder(const std::string& path);

std::string join_path(std::string_view folder, std::string_view name);

// What follows the last slash.
inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline bool is_url(std::string_view path) {
  const std::size_t end = path.find("://");
  return end != std::string_view::npos && end > 0 && path.find('/') > end;
}

// Hadoop's rule.
inline bool is_hidden(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.');
}

using FileStatus = struct stat;

// Both give nothing where the path leads nowhere, and throw for other failures.
std::optional<FileStatus> status_of(const std::string& path);
std::optional<FileStatus> link_status_of(const std::string& path);
// Of an open file. `name` is for the message.
FileStatus status_of(int fd, std::string_view name);

inline bool same_file(const FileStatus& a, const FileStatus& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// False too where `fd` is closed.
inline bool is_open_as(int fd, const FileStatus& file) {
  FileStatus open;
  return fstat(fd, &open) == 0 && same_file(file, open);
}

}  // namespace gpumr
