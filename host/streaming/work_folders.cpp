#include "gpumr/host/streaming/work_folders.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "gpumr/host/input/folder.hpp"
#include "gpumr/host/input/glob.hpp"
#include "gpumr/host/streaming/words.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr::streaming {
namespace {

namespace fs = std::filesystem;

// Every worker pays for these at its start.
constexpr std::size_t kMostCopiedFileBytes = kMiB;
constexpr std::size_t kMostCopiedLaunchBytes = 8 * kMiB;
constexpr std::size_t kMostLaunchEntries = 2000;

constexpr std::size_t kCopyStepBytes = 64 * kMiB;
// Of this job's scratch folders, and of others'.
constexpr std::string_view kScratchPrefix = ".gpumr-";
// Python would write through a link to it.
constexpr std::string_view kPythonCache = "__pycache__";

void add_shipped_file(const std::string& path, std::string name, std::vector<ShippedFile>& files) {
  const auto status = status_of(path);
  if (!status && is_url(path)) {
    throw Error(fmt::format("{}: only local files can be shipped", printable(path)));
  }
  if (!status) throw SystemError(path, "ship it", ENOENT);
  if (name.empty()) name = (fs::absolute(path) / "").lexically_normal().parent_path().filename();
  if (name.empty() || name == "." || name == ".." || name.find('/') != name.npos) {
    throw UsageError(fmt::format("{}: cannot be shipped as \"{}\"; put a plain name after #",
                                 printable(path), printable(name)));
  }
  const auto twin = std::ranges::find(files, name, &ShippedFile::name);
  if (twin == files.end()) return files.push_back({path, name});
  if (!same_file(*status_of(twin->path), *status)) {
    throw UsageError(fmt::format("{} and {} would both be shipped as {}; rename one with PATH#NAME",
                                 printable(twin->path), printable(path), printable(name)));
  }
}

void make_folder(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) != 0) throw SystemError(path, "create", errno);
}

// The copy may be run, as Hadoop's may.
void copy_file(const std::string& from, const std::string& to, const Cancel& cancel) {
  const File source = File::open(from, O_RDONLY);
  File copy = File::open(to, O_WRONLY | O_CREAT | O_EXCL, S_IRWXU);
  for (ssize_t sent = 1; sent != 0; cancel.check()) {
    sent = sendfile(copy.fd(), source.fd(), nullptr, kCopyStepBytes);
    if (sent < 0 && errno != EINTR) throw SystemError(from, "copy it to " + printable(to), errno);
  }
  const FileStatus status = status_of(source.fd(), from);
  const timespec times[] = {status.st_atim, status.st_mtim};
  futimens(copy.fd(), times);  // Python's cached bytecode goes by it
  copy.close();
}

// Follows links, but for those to a folder in `open` or to nothing.
void copy_tree(const std::string& from, const std::string& to, std::vector<FileStatus>& open,
               const Cancel& cancel) {
  const auto status = status_of(from);
  if (status && S_ISREG(status->st_mode)) return copy_file(from, to, cancel);
  if (!status || !S_ISDIR(status->st_mode) ||
      std::ranges::any_of(open, [&](const auto& other) { return same_file(other, *status); })) {
    return;
  }
  make_folder(to);
  open.push_back(*status);
  for (const FolderEntry& entry : list_folder(from)) {
    if (entry.name.starts_with(kScratchPrefix)) continue;
    copy_tree(join_path(from, entry.name), join_path(to, entry.name), open, cancel);
  }
  open.pop_back();
}

// A command may have left a folder that cannot be written to.
void unlock_tree(const fs::path& folder) {
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, error);
  for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
    if (fs::is_directory(at->symlink_status(error))) unlock_tree(at->path());
  }
}

}  // namespace

void add_shipped_files(const std::string& list, std::vector<ShippedFile>& files) {
  for (const std::string& item : split_paths(list)) {
    const std::size_t mark = access(item.c_str(), F_OK) == 0 ? item.npos : item.rfind('#');
    const std::string path = item.substr(0, mark);
    std::vector<std::string> matches;
    if (access(path.c_str(), F_OK) != 0 && has_glob_characters(path)) {
      matches = expand_glob(path, [](const std::string& /*match*/) { return false; });
    }
    if (matches.empty()) matches.push_back(path);
    for (const std::string& match : matches) {
      add_shipped_file(match, mark == item.npos ? "" : item.substr(mark + 1), files);
    }
  }
}

WorkFolders::Root::Root(const std::string& parent)
    : path(fs::absolute(parent) / fmt::format("{}work-XXXXXX", kScratchPrefix)) {
  if (mkdtemp(path.data()) == nullptr) throw SystemError(parent, "make a working folder", errno);
}

WorkFolders::Root::~Root() {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return;
  unlock_tree(path);
  fs::remove_all(path, error);
}

WorkFolders::WorkFolders(const std::vector<ShippedFile>& files, const std::string& commands,
                         Context& context)
    : context_(context), root_(context.temp_dir()), folders_(context.threads()) {
  for (const auto& [path, name] : files) {
    const FileStatus status = status_of(path).value_or(FileStatus{});
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
      throw Error(fmt::format("{}: only files and folders can be shipped", printable(path)));
    }
    if (S_ISREG(status.st_mode) && std::cmp_less_equal(status.st_size, kMostCopiedFileBytes)) {
      entries_[name] = {path, true};
    } else {
      const std::string shared = join_path(root_.path, "files");
      fs::create_directory(shared);
      std::vector<FileStatus> open;
      copy_tree(path, (entries_[name] = {join_path(shared, name)}).source, open, context.cancel());
    }
  }
  add_launch_folder(commands);
}

void WorkFolders::add_launch_folder(const std::string& commands) {
  std::error_code error;
  const std::string folder = fs::current_path(error);
  std::vector<std::string> names = split_at(commands, " \t\n/'\"=,:;|&<>()");
  std::vector<std::string> all;
  for (fs::directory_iterator at(folder, error), end; at != end && all.size() <= kMostLaunchEntries;
       at.increment(error)) {
    all.push_back(at->path().filename());
  }
  std::ranges::sort(all);
  if (all.size() <= kMostLaunchEntries) {
    names.insert(names.end(), all.begin(), all.end());
  } else {
    context_.notice(
        fmt::format("this folder has over {} entries, so commands saw only those that they name or "
                    "that were shipped",
                    kMostLaunchEntries));
  }

  std::size_t copied_bytes = 0;
  for (const std::string& name : names) {
    const std::string path = join_path(folder, name);
    FileStatus status{};
    if (name == "." || name == ".." || name == kPythonCache || name.starts_with(kScratchPrefix) ||
        entries_.contains(name) || stat(path.c_str(), &status) != 0) {
      continue;
    }
    const auto bytes = static_cast<std::size_t>(status.st_size);
    const bool is_copied = S_ISREG(status.st_mode) && bytes <= kMostCopiedFileBytes &&
                           copied_bytes + bytes <= kMostCopiedLaunchBytes &&
                           access(path.c_str(), R_OK) == 0;
    if (is_copied) copied_bytes += bytes;
    entries_[name] = {path, is_copied, true};
  }
}

const std::string& WorkFolders::of_worker(unsigned worker) {
  std::string& folder = folders_.at(worker);
  if (!folder.empty()) return folder;
  make_folder(folder = join_path(root_.path, std::to_string(worker)));
  for (const auto& [name, entry] : entries_) {
    const std::string path = join_path(folder, name);
    try {
      if (entry.is_copied) {
        copy_file(entry.source, path, context_.cancel());
      } else if (symlink(entry.source.c_str(), path.c_str()) != 0) {
        throw SystemError(path, "create", errno);
      }
    } catch (const SystemError& error) {
      if (!entry.may_vanish || error.code() != ENOENT) throw;
    }
  }
  return folder;
}

}  // namespace gpumr::streaming
