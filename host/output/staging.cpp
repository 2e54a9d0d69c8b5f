#include "gpumr/host/output/staging.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <ranges>

#include "gpumr/host/base/error.hpp"

namespace gpumr {
namespace {

constexpr std::string_view kStagingPrefix = ".gpumr-";
// Another job's clean-up can take a folder between our making and locking it.
constexpr int kAttempts = 16;

// Tells this running kernel from all others, whose locks it may not see. Empty if unknown.
std::string kernel_id() {
  const Descriptor file(open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
  std::array<char, 13> id{};
  if (!file || read(file.get(), id.data(), id.size()) != std::ssize(id)) return "";
  return {id.data(), id.size()};
}

void sync_folder(const std::string& path) {
  const File folder(Descriptor(TEMP_FAILURE_RETRY(open(path.c_str(), O_DIRECTORY | O_CLOEXEC))),
                    path);
  if (folder) return folder.sync();
  if (errno != EACCES) throw SystemError(path, "sync", errno);
}

}  // namespace

bool is_part_name(std::string_view name, std::string_view prefix) {
  if (prefix.empty()) {
    return is_part_name(name, "part-") || is_part_name(name, "part-r-") ||
           is_part_name(name, "part-m-");
  }
  return name.starts_with(prefix) && name.size() >= prefix.size() + 5 &&
         name.find_first_not_of("0123456789", prefix.size()) == name.npos;
}

bool is_job_file(const FolderEntry& entry, std::string_view part_prefix) {
  return entry.is_regular && (is_part_name(entry.name, part_prefix) || entry.name == kSuccessName);
}

bool remove_job_folder(const std::string& path) noexcept {
  if (rmdir(path.c_str()) == 0 || errno == ENOENT) return true;
  try {
    const File folder = open_folder(path);
    for (const FolderEntry& entry : list_folder(path)) {
      if (is_job_file(entry)) unlinkat(folder.fd(), entry.name.c_str(), 0);
    }
  } catch (const std::exception&) {
    return false;
  }
  return rmdir(path.c_str()) == 0;
}

File open_folder(const std::string& path) { return File::open(path, O_DIRECTORY | O_NOFOLLOW); }

bool is_named(const File& file, const std::string& path) {
  const auto named = link_status_of(path);
  return named && same_file(*named, status_of(file.fd(), path));
}

bool try_lock(const File& folder) {
  return flock(folder.fd(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

std::string parent_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return ".";
  const std::size_t last = path.find_last_not_of('/', slash);
  return last == std::string::npos ? "/" : path.substr(0, last + 1);
}

// A job locks its folder for as long as it lives, so one that can be locked has no job.
std::string remove_abandoned(const std::string& parent, std::string_view kind,
                             bool (*remove)(const std::string& path)) {
  const std::string kernel = kernel_id();
  std::string prefix = fmt::format("{}{}-", kind, kernel);
  if (kernel.empty()) return prefix;
  try {
    for (const FolderEntry& entry : list_folder(parent)) {
      if (!entry.name.starts_with(prefix)) continue;
      const std::string path = join_path(parent, entry.name);
      const File folder(Descriptor(open(path.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)), path);
      if (folder && flock(folder.fd(), LOCK_EX | LOCK_NB) == 0 && is_named(folder, path)) {
        remove(path);
      }
    }
  } catch (const SystemError&) {
    return prefix;  // a folder that cannot be listed may still be written to
  }
  return prefix;
}

MadeFolders::~MadeFolders() {
  for (const std::string& path : paths_ | std::views::reverse) rmdir(path.c_str());
}

void MadeFolders::make(const std::string& folder) {
  if (status_of(folder)) return;
  if (const std::string parent = parent_of(folder); parent != folder) make(parent);
  paths_.push_back(folder);
  if (mkdir(folder.c_str(), 0777) == 0) return;
  const int cause = errno;
  paths_.pop_back();
  if (cause != EEXIST) throw SystemError(folder, "create", cause);
}

Staging::Staging(const std::string& parent) : parent_(parent) {
  const std::string prefix = remove_abandoned(parent, kStagingPrefix, remove_job_folder);
  try {
    for (int attempt = 1; !try_make(prefix); ++attempt) {
      if (attempt == kAttempts) throw SystemError(parent, "create the output there", errno);
    }
  } catch (...) {
    discard();
    throw;
  }
}

Staging::~Staging() { discard(); }

bool Staging::try_make(const std::string& prefix) {
  made_.make(parent_);
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  std::string path = join_path(parent_, fmt::format("{}{}-{:x}", prefix, getpid(), now));
  // mkdtemp would keep the finished output from other users, whatever the umask.
  if (mkdir(path.c_str(), 0777) != 0) {
    if (errno == EEXIST || errno == ENOENT) return false;
    throw SystemError(parent_, "create the output there", errno);
  }
  path_ = std::move(path);
  Descriptor folder(TEMP_FAILURE_RETRY(open(path_.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)));
  if (!folder && errno != ENOENT) throw SystemError(parent_, "create the output there", errno);
  folder_ = File(std::move(folder), parent_);
  return folder_ && try_lock(folder_) && is_named(folder_, path_);
}

void Staging::sync_parents() const {
  sync_folder(parent_);
  for (const std::string& made : made_.paths()) sync_folder(parent_of(made));
}

void Staging::release() {
  folder_ = File();
  path_.clear();
}

void Staging::discard() noexcept {
  // Closed first, in case the job is failing for lack of descriptors.
  folder_ = File();
  if (!path_.empty()) remove_job_folder(path_);
}

}  // namespace gpumr
