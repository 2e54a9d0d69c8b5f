#include "gpumr/host/streaming/work_folders.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "gpumr/host/base/folder.hpp"
#include "gpumr/host/input/glob.hpp"
#include "gpumr/host/output/staging.hpp"
#include "gpumr/host/streaming/words.hpp"

namespace gpumr::streaming {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kCopyStepBytes = 64 * kMiB;
// Another job's clean-up can take a folder between our making and locking it.
constexpr int kRootAttempts = 16;
// Where the link leads that stands for what was not copied.
constexpr const char* kNowhere = "not copied/ship it with -file";
constexpr std::string_view kWordsOfAbsence[] = {"No such file", "No module named"};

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

bool remove_work_folder(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return true;
  unlock_tree(path);
  fs::remove_all(path, error);
  return !error;
}

void make_link(const char* target, const std::string& path) {
  if (symlink(target, path.c_str()) != 0) throw SystemError(path, "create", errno);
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

WorkFolders::Root::Root(const std::string& parent) {
  const std::string prefix =
      remove_abandoned(parent, fmt::format("{}work-", kScratchPrefix), [](const std::string& left) {
        const auto status = link_status_of(left);
        return status && status->st_uid == geteuid() && remove_work_folder(left);
      });
  for (int attempt = 0; attempt < kRootAttempts; ++attempt) {
    path = fs::absolute(parent) / (prefix + "XXXXXX");
    if (mkdtemp(path.data()) == nullptr) break;
    lock = File(Descriptor(open(path.c_str(), O_DIRECTORY | O_CLOEXEC)), path);
    if (lock && try_lock(lock) && is_named(lock, path)) return;
    rmdir(path.c_str());
  }
  throw SystemError(parent, "make a working folder", errno);
}

WorkFolders::Root::~Root() {
  lock = File();  // first, in case the job is failing for lack of descriptors
  remove_work_folder(path);
}

WorkFolders::WorkFolders(const std::vector<ShippedFile>& files, std::string settings,
                         Context& context)
    : context_(context), root_(context.temp_dir()), folders_(context.threads()) {
  std::map<std::string, std::string> shipped;
  for (const auto& [path, name] : files) {
    const FileStatus status = status_of(path).value_or(FileStatus{});
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
      throw Error(fmt::format("{}: only files and folders can be shipped", printable(path)));
    }
    const bool is_small =
        S_ISREG(status.st_mode) && std::cmp_less_equal(status.st_size, kSmallFileBytes);
    add(name, {is_small ? Shown::small_file : Shown::large_file, shipped[name] = path, true});
  }
  for (const auto& [path, shown] : choose_launch_entries(std::move(settings), shipped, context)) {
    add(path, {shown, path, false});
  }
}

void WorkFolders::add(const std::string& name, Entry entry) {
  if (entry.shown == Shown::large_file) {
    // Under its own name, which a program may look up.
    const std::string place = join_path(root_.path, fmt::format("shared{}", entries_.size()));
    const std::string copy = fs::path(place) / fs::path(name).filename();
    make_folder(place);
    std::vector<FileStatus> open;
    copy_tree(std::exchange(entry.source, copy), copy, open, context_.cancel());
  }
  entries_.emplace(name, std::move(entry));
}

const std::string& WorkFolders::of_worker(unsigned worker) {
  std::string& folder = folders_.at(worker);
  if (!folder.empty()) return folder;
  make_folder(folder = join_path(root_.path, std::to_string(worker)));
  std::string nowhere;  // a second name for a link costs a fraction of a new one
  for (const auto& [name, entry] : entries_) {
    const std::string path = join_path(folder, name);
    switch (entry.shown) {
      case Shown::folder: make_folder(path); break;
      case Shown::large_file: make_link(entry.source.c_str(), path); break;
      case Shown::name_only:
        if (link(nowhere.c_str(), path.c_str()) != 0) make_link(kNowhere, nowhere = path);
        break;
      case Shown::small_file: try { copy_file(entry.source, path, context_.cancel());
        } catch (const SystemError& error) {
          // What only happens to be in the launch folder may vanish.
          if (entry.is_shipped || error.code() != ENOENT) throw;
        }
    }
  }
  return folder;
}

std::string WorkFolders::advice_on(std::string_view errors) const {
  for (const auto& [name, entry] : entries_) {
    if (entry.shown != Shown::name_only || !mentions(errors, name)) continue;
    return fmt::format("\n{0} is not in the working folder; if the command needs it, add -file {1}",
                       printable(name), printable(name.substr(0, name.find('/'))));
  }
  const auto is_said = [&](std::string_view words) { return errors.find(words) != errors.npos; };
  if (std::ranges::none_of(kWordsOfAbsence, is_said)) return "";
  return "\nIf the command needs a file or a folder of yours, ship it with -file";
}

}  // namespace gpumr::streaming
