#include "gpumr/host/base/folder.hpp"

#include <dirent.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "gpumr/host/base/error.hpp"

namespace gpumr {
namespace {

struct CloseFolder {
  void operator()(DIR* folder) const noexcept { closedir(folder); }
};

std::optional<FileStatus> look_up(int (*call)(const char*, FileStatus*), const std::string& path) {
  FileStatus status;
  if (call(path.c_str(), &status) == 0) return status;
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return std::nullopt;
  throw SystemError(path, "open", errno);
}

}  // namespace

std::vector<FolderEntry> list_folder(const std::string& path) {
  const char* name = path.empty() ? "." : path.c_str();
  const std::unique_ptr<DIR, CloseFolder> folder(opendir(name));
  if (!folder) throw SystemError(name, "list", errno);
  std::vector<FolderEntry> entries;
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view found = entry->d_name;
    if (found == "." || found == "..") continue;
    bool is_regular = entry->d_type == DT_REG;
    if (entry->d_type == DT_UNKNOWN) {
      const auto status = link_status_of(join_path(path, found));
      is_regular = status && S_ISREG(status->st_mode);
    }
    entries.push_back({std::string(found), is_regular});
  }
  if (errno != 0) throw SystemError(name, "list", errno);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!folder.empty() && !folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

std::optional<FileStatus> status_of(const std::string& path) { return look_up(stat, path); }

std::optional<FileStatus> link_status_of(const std::string& path) { return look_up(lstat, path); }

FileStatus status_of(int fd, std::string_view name) {
  FileStatus status;
  if (fstat(fd, &status) != 0) throw SystemError(name, "open", errno);
  return status;
}

}  // namespace gpumr
