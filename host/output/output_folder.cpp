#include "gpumr/host/output/output_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "gpumr/host/output/staging.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr {
namespace {

// The disk is set to work after this much, so that the final sync has little to wait for.
constexpr std::uint64_t kWriteBackBytes = 8 * kMiB;
// Syncs that are in flight together share the journal's commits.
constexpr std::size_t kSyncThreads = 8;
constexpr std::size_t kPartsPerSyncThread = 8;

class PartFile final : public PartWriter {
 public:
  PartFile(File file, const Cancel& cancel) : file_(std::move(file)), cancel_(cancel) {}

  void write(std::string_view bytes) override {
    cancel_.check();
    file_.write_at(bytes, size_);
    size_ += bytes.size();
    // A page that is still to be filled is left alone, or the next write would wait for the disk.
    if (size_ - sent_ >= kWriteBackBytes) start_write_back(size_ - size_ % (2 * kMiB));
  }

  void close() override {
    if (size_ > sent_) start_write_back(size_);
    file_.close();
  }

 private:
  // Only a hint: a failure to write shows in the sync.
  void start_write_back(std::uint64_t end) {
    sync_file_range(file_.fd(), static_cast<off_t>(sent_), static_cast<off_t>(end - sent_),
                    SYNC_FILE_RANGE_WRITE);
    sent_ = end;
  }

  File file_;
  const Cancel& cancel_;
  std::uint64_t size_ = 0;
  std::uint64_t sent_ = 0;
};

// NFS, for one, lacks renameat2's flags.
bool lacks_flag(int cause) { return cause == EINVAL || cause == ENOSYS || cause == EOPNOTSUPP; }

// Returns 0 or an errno. Even a plain rename replaces nothing but an empty folder.
int rename_to_new(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (!lacks_flag(errno)) return errno;
  if (access(to.c_str(), F_OK) == 0) return EEXIST;
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

bool exchange(const std::string& a, const std::string& b) {
  return renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0;
}

// So that a private result stays private, and a shared one shared. Some file systems have neither.
void copy_permissions(const File& from, const File& to) {
  const FileStatus status = status_of(from.fd(), from.name());
  const bool same_group = fchown(to.fd(), static_cast<uid_t>(-1), status.st_gid) == 0;
  fchmod(to.fd(), status.st_mode & (same_group ? ALLPERMS : ALLPERMS & ~S_IRWXG));
}

std::string target_of(const std::string& output) {
  if (output.empty()) throw UsageError("the output's name is empty; name a folder, or -");
  if (is_url(output)) {
    throw Error(fmt::format("{}: only local paths can be written; use gpumr.spark, or the output -",
                            printable(output)));
  }
  const std::string target = output.substr(0, output.find_last_not_of('/') + 1);
  const std::string_view name = base_name(target);
  if (name.empty() || name == "." || name == "..") {
    throw Error(fmt::format("{}: the output must be a new folder; name one, such as {}",
                            printable(output), printable(join_path(output, "out"))));
  }
  return target;
}

class OutputFolder final : public Output {
 public:
  OutputFolder(std::string part_prefix, Context& context)
      : part_prefix_(std::move(part_prefix)),
        context_(context),
        target_(target_of(context.options().output)),
        staging_(parent_of(target_)),
        earlier_(open_earlier()) {
    if (earlier_) copy_permissions(earlier_, staging_.folder());
  }

  std::unique_ptr<PartWriter> open_part(int part) override {
    auto writer = std::make_unique<PartFile>(create(part_name(part)), context_.cancel());
    const std::scoped_lock lock(mutex_);
    opened_.push_back(part);
    return writer;
  }

  bool takes_parts_at_once() const override { return true; }

  void commit(int parts) override {
    std::ranges::sort(opened_);
    for (int part = 0; part < parts; ++part) {
      context_.cancel().check();
      if (!std::ranges::binary_search(opened_, part)) create(part_name(part)).close();
    }
    create(kSuccessName).close();
    sync_parts();
    staging_.folder().sync();
    context_.cancel().check();
    const bool replaces = earlier_ && link_status_of(target_);
    replaces ? replace() : publish();
    staging_.release();
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(fmt::format("{}: {}", printable(context_.options().output), why));
  }

  [[noreturn]] void refuse_race() const {
    refuse("something else created it while this job ran; give each job its own output");
  }

  // The folder that --overwrite will replace, if there is one.
  File open_earlier() const {
    const auto status = link_status_of(target_);
    if (!status) return {};
    // Streaming names its output with a flag.
    const char* or_read =
        part_prefix_ == "part-" ? "" : ", or to read this path too, give the output with -o";
    if (!S_ISDIR(status->st_mode)) {
      refuse(fmt::format(
          "the output already exists, and is a {}; name a new folder or - for standard output{}",
          S_ISLNK(status->st_mode) ? "link" : "file", or_read));
    }
    if (!context_.options().overwrite) {
      refuse(fmt::format(
          "the output already exists; name a new folder, or add --overwrite to replace it{}",
          or_read));
    }
    File folder = open_folder(target_);
    check_replaceable(target_);
    if ((status->st_mode & S_IWUSR) == 0 || access(target_.c_str(), W_OK) != 0) {
      refuse("the folder is write-protected, so --overwrite leaves it; name another");
    }
    if (const auto parent = status_of(parent_of(target_));
        parent && parent->st_dev != status->st_dev) {
      refuse("a mount point cannot be replaced; name a folder inside it");
    }
    return folder;
  }

  void check_replaceable(const std::string& folder) const {
    for (const FolderEntry& entry : list_folder(folder)) {
      if (is_job_file(entry, part_prefix_)) continue;
      refuse(
          fmt::format("--overwrite replaces only this command's earlier output, but the folder "
                      "holds {}; name another, or remove it yourself",
                      printable(entry.name)));
    }
  }

  std::string part_name(int part) const { return fmt::format("{}{:05}", part_prefix_, part); }

  // Messages use the name that the file was meant to have.
  File open_staged(std::string_view name, int flags) const {
    std::string shown = join_path(target_, name);
    const std::string terminated(name);
    Descriptor file(TEMP_FAILURE_RETRY(
        openat(staging_.folder().fd(), terminated.c_str(), flags | O_CLOEXEC, 0666)));
    if (!file) throw SystemError(shown, "write", errno);
    return {std::move(file), std::move(shown)};
  }

  File create(std::string_view name) const {
    return open_staged(name, O_WRONLY | O_CREAT | O_EXCL);
  }

  void sync_parts() const {
    const auto workers = static_cast<unsigned>(
        std::clamp<std::size_t>(opened_.size() / kPartsPerSyncThread, 1, kSyncThreads));
    context_.run_workers(workers, [&](unsigned worker) {
      for (std::size_t at = worker; at < opened_.size(); at += workers) {
        context_.cancel().check();
        open_staged(part_name(opened_[at]), O_RDONLY).sync();
      }
    });
  }

  void publish() const {
    const int cause = rename_to_new(staging_.path(), target_);
    if (cause == EEXIST || cause == ENOTEMPTY) refuse_race();
    if (cause != 0) throw SystemError(target_, "create", cause);
    try {
      staging_.sync_parents();
    } catch (...) {
      rename_to_new(target_, staging_.path());
      throw;
    }
  }

  // Of two jobs that set out to replace one folder, the second finds it locked or gone.
  void replace() const {
    if (!try_lock(earlier_) || !is_named(earlier_, target_)) refuse_race();
    check_replaceable(target_);
    if (!exchange(staging_.path(), target_)) {
      if (lacks_flag(errno)) return replace_in_two_steps();
      throw SystemError(target_, "replace", errno);
    }
    try {
      check_moved(staging_.path());
      staging_.sync_parents();
    } catch (...) {
      exchange(staging_.path(), target_);
      throw;
    }
    remove_earlier(staging_.path());
  }

  void replace_in_two_steps() const {
    // No clean-up knows this name, so a job that is killed between the steps loses nothing.
    const std::string aside =
        join_path(parent_of(target_), "_replaced" + std::string(base_name(staging_.path())));
    if (const int cause = rename_to_new(target_, aside); cause != 0) {
      throw SystemError(target_, "replace", cause);
    }
    try {
      check_moved(aside);
      publish();
    } catch (...) {
      rename_to_new(aside, target_);
      throw;
    }
    remove_earlier(aside);
  }

  // Only once it has moved is the earlier folder out of others' reach.
  void check_moved(const std::string& path) const {
    if (!is_named(earlier_, path)) refuse_race();
    check_replaceable(path);
  }

  void remove_earlier(const std::string& path) const {
    if (remove_job_folder(path)) return;
    context_.notice(fmt::format("could not remove the earlier output, now {}", printable(path)));
  }

  std::string part_prefix_;
  Context& context_;
  std::string target_;
  Staging staging_;
  File earlier_;
  std::mutex mutex_;
  std::vector<int> opened_;
};

}  // namespace

std::unique_ptr<Output> open_output_folder(std::string part_prefix, Context& context) {
  return std::make_unique<OutputFolder>(std::move(part_prefix), context);
}

}  // namespace gpumr
