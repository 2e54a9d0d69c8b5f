#include "gpumr/host/input/input_files.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <filesystem>

#include "gpumr/host/base/folder.hpp"
#include "gpumr/host/input/formats.hpp"
#include "gpumr/host/input/glob.hpp"
#include "gpumr/host/input/stored_file.hpp"
#include "gpumr/host/input/transcoder.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr {
namespace {

// Looking up a small file's size costs a third of reading it, so only this many are looked up.
constexpr std::size_t kSampledFiles = 512;
constexpr std::uint64_t kTypicalCompression = 4;

// Whether one of its names is too long to exist, as a glob's may be.
bool has_overlong_name(std::string_view path) {
  std::size_t length = 0;
  for (const char c : path) {
    length = c == '/' ? 0 : length + 1;
    if (length > NAME_MAX) return true;
  }
  return path.size() >= PATH_MAX;
}

std::string real_folder(const std::string& path) {
  std::error_code error;
  const std::string real = std::filesystem::canonical(path, error);
  if (error) throw SystemError(path, "open", error.value());
  return join_path(real, "");
}

class Finder {
 public:
  Finder(Context& context, bool enters_subfolders)
      : context_(context), enters_subfolders_(enters_subfolders) {
    if (context.options().output != "-") output_ = status_of(context.options().output);
    if (const std::string& stats = context.options().stats; !stats.empty() && stats != "-") {
      stats_ = status_of(stats);
      stats_name_ = base_name(stats);
    }
  }

  void add_argument(const std::string& path) {
    if (path.empty()) throw UsageError("an input's name is empty");
    if (path == "-") return add_file(path, status_of(STDIN_FILENO, display_name(path)));
    if (!has_overlong_name(path) && link_status_of(path)) return add_named(path);
    if (is_url(path)) {
      throw Error(fmt::format(
          "{}: only local paths can be read; use gpumr.spark, or pipe the data to the input -",
          printable(path)));
    }
    if (!has_glob_characters(path)) throw SystemError(path, "open", ENOENT);
    const auto matches = expand_glob(path, [&](const std::string& match) {
      const auto status = output_ ? status_of(match) : std::nullopt;
      return status && skips_output(match, *status);
    });
    if (matches.empty()) {
      throw Error(fmt::format(
          "{}: no file has this name or matches it; globs skip names that start with _ or .",
          printable(path)));
    }
    for (const std::string& match : matches) {
      if (!skips_stats(match)) add_named(match);
    }
  }

  std::vector<InputFile> finish() {
    if (skipped_ > 0) {
      context_.notice(fmt::format("skipped {} link loops, pipes or devices in folders, such as {}",
                                  skipped_, printable(first_skipped_)));
    }
    if (files_.empty()) {
      context_.notice("no input file was found; folders skip names that start with _ or .");
    }
    return std::move(files_);
  }

 private:
  bool skips_output(const std::string& path, const FileStatus& status) {
    if (!output_ || !same_file(*output_, status)) return false;
    context_.notice(fmt::format("skipped {}, which is the output; name it outright to read it",
                                printable(path)));
    return true;
  }

  // Only a file of that name is looked up, since a walk has no time to look up each.
  bool skips_stats(const std::string& path) {
    const auto status = stats_ && path.ends_with(stats_name_) ? status_of(path) : std::nullopt;
    if (!status || !same_file(*stats_, *status)) return false;
    context_.notice(fmt::format("skipped {}, which is the --stats file", printable(path)));
    return true;
  }

  // As in `merge total day -o - > total`.
  void check_emptied(const std::string& path, const FileStatus& status) {
    if (!S_ISREG(status.st_mode) || status.st_size > 0 || context_.options().output != "-") return;
    if (!is_open_as(STDOUT_FILENO, status)) return;
    context_.notice(fmt::format("{} is also standard output, and was emptied before it was read",
                                printable(display_name(path))));
  }

  void add_named(const std::string& path) {
    const auto status = status_of(path);
    if (!status) throw_broken_link(path);
    S_ISDIR(status->st_mode) ? add_folder(path) : add_file(path, *status);
  }

  void add_file(const std::string& path, const FileStatus& status) {
    // Two readers would tear each other's words.
    if (S_ISFIFO(status.st_mode) || path == "-") {
      if (std::ranges::any_of(pipes_, [&](const auto& pipe) { return same_file(pipe, status); })) {
        throw UsageError(
            fmt::format("{}: can be read only once; name it once", printable(display_name(path))));
      }
      pipes_.push_back(status);
    }
    check_emptied(path, status);
    files_.push_back({path});
    if (S_ISREG(status.st_mode)) files_.back().size = status.st_size;
  }

  void add_folder(const std::string& folder) {
    context_.cancel().check();
    walked_.push_back(real_folder(folder));
    for (const FolderEntry& entry : list_folder(folder)) {
      if (is_hidden(entry.name)) continue;
      std::string path = join_path(folder, entry.name);
      if (skips_stats(path)) continue;
      entry.is_regular ? files_.push_back({std::move(path)}) : add_entry(path);
    }
    walked_.pop_back();
  }

  void add_entry(const std::string& path) {
    const auto status = status_of(path);
    if (!status && errno != ELOOP) throw_broken_link(path);
    if (status && S_ISREG(status->st_mode)) return add_file(path, *status);
    if (status && S_ISDIR(status->st_mode) && !leads_back(path)) {
      if (enters_subfolders_ && !skips_output(path, *status)) add_folder(path);
    } else if (skipped_++ == 0) {
      first_skipped_ = path;
    }
  }

  // Whether the folder is, or holds, one that is being walked.
  bool leads_back(const std::string& folder) const {
    const std::string real = real_folder(folder);
    return std::ranges::any_of(walked_, [&](const auto& open) { return open.starts_with(real); });
  }

  [[noreturn]] static void throw_broken_link(const std::string& path) {
    throw Error(fmt::format("{}: the link leads to no file; mend or remove it", printable(path)));
  }

  Context& context_;
  bool enters_subfolders_;
  std::optional<FileStatus> output_;
  std::optional<FileStatus> stats_;
  std::string stats_name_;
  std::vector<InputFile> files_;
  std::vector<FileStatus> pipes_;
  std::vector<std::string> walked_;  // real paths, each ending in '/'
  std::size_t skipped_ = 0;
  std::string first_skipped_;
};

}  // namespace

std::vector<InputFile> find_input_files(Context& context, bool enters_subfolders) {
  check_encoding(context.options().encoding);
  Finder finder(context, enters_subfolders);
  for (const std::string& path : context.options().inputs) finder.add_argument(path);
  std::vector<InputFile> files = finder.finish();
  if (files.size() <= kSampledFiles) {
    for (InputFile& file : files) file.size = stored_size(file);
  }
  context.progress().total_input_bytes = estimate_size(files).value_or(InputSize{}).stored_bytes;
  context.record([&](Report& report) { report.input_files = files.size(); });
  return files;
}

std::optional<std::uint64_t> stored_size(const InputFile& file) {
  if (file.size || file.path == "-") return file.size;
  const auto status = status_of(file.path);
  if (!status || !S_ISREG(status->st_mode)) return std::nullopt;
  return status->st_size;
}

bool is_splittable(const InputFile& file, const Context& context) {
  if (file.path == "-" || stored_size(file).value_or(0) == 0) return false;
  return is_plain_text(StoredFile(file.path).head(), file.path, context.options().encoding);
}

std::optional<InputSize> estimate_size(const std::vector<InputFile>& files) {
  const auto unknown = static_cast<std::size_t>(
      std::ranges::count_if(files, [](const InputFile& file) { return !file.size; }));
  const std::size_t stride = divide_up(unknown, kSampledFiles);
  InputSize total;
  std::size_t seen = 0;
  for (const InputFile& file : files) {
    std::uint64_t weight = 1;
    if (!file.size) {
      const std::size_t index = seen++;
      if (index % stride != 0) continue;
      weight = std::min(stride, unknown - index);
    }
    const auto size = stored_size(file);
    if (!size) return std::nullopt;
    const std::uint64_t bytes = (std::min(*size, file.end) - std::min(*size, file.begin)) * weight;
    total.stored_bytes += bytes;
    total.text_bytes += bytes * (has_codec_suffix(file.path) ? kTypicalCompression : 1);
  }
  return total;
}

}  // namespace gpumr
