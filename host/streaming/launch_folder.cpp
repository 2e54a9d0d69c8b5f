#include "gpumr/host/streaming/launch_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <filesystem>
#include <ranges>
#include <set>

#include "gpumr/host/base/folder.hpp"

namespace gpumr::streaming {
namespace {

// A comment may mention a huge file, so even those that are mentioned have a limit.
constexpr std::size_t kMostMentionedBytes = 256 * kMiB;
// Every worker pays for these at its start.
constexpr std::size_t kMostUnmentionedFiles = 100;
constexpr std::size_t kMostUnmentionedBytes = 4 * kMiB;
constexpr std::size_t kMostListedEntries = 1000;
// Of one file and of all, which are searched for each name.
constexpr std::size_t kMostScriptBytes = 128 * kKiB;
constexpr std::size_t kMostSearchedBytes = 512 * kKiB;

// Python makes it anew.
constexpr std::string_view kPythonCache = "__pycache__";
// Scripts import these without their suffix.
constexpr std::string_view kModuleSuffixes[] = {".py", ".rb", ".pm", ".js", ".lua"};
constexpr std::string_view kOtherScriptSuffixes[] = {".sh", ".bash", ".awk", ".pl",
                                                     ".R",  ".r",    ".php"};

bool is_word_byte(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string_view name_in_scripts(std::string_view name) {
  for (const std::string_view suffix : kModuleSuffixes) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

bool is_script(std::string_view path, std::string_view text) {
  const auto is_suffix = [&](std::string_view suffix) { return path.ends_with(suffix); };
  return text.starts_with("#!") || std::ranges::any_of(kModuleSuffixes, is_suffix) ||
         std::ranges::any_of(kOtherScriptSuffixes, is_suffix);
}

// Of mode 0 for what cannot be read.
FileStatus readable_status(const std::string& path) {
  FileStatus status{};
  if (access(path.c_str(), R_OK) != 0 || stat(path.c_str(), &status) != 0) return {};
  return status;
}

class LaunchChooser {
 public:
  LaunchChooser(std::string settings, const std::map<std::string, std::string>& shipped,
                Context& context)
      : settings_(std::move(settings)), text_(settings_), shipped_(shipped), context_(context) {}

  LaunchEntries choose() {
    for (const std::string& path : shipped_ | std::views::values) read_script(path, true);
    enter(".", {});
    for (std::size_t known = SIZE_MAX; std::exchange(known, entries_.size()) != entries_.size();) {
      for (std::size_t at = 0, end = found_.size(); at < end; ++at) {
        context_.cancel().check();
        if (is_newly_mentioned(found_[at])) add_mentioned(found_[at]);
      }
    }
    // A folder that was opened for its name is more likely to be read than the launch folder.
    for (const Found& found : found_ | std::views::reverse) {
      if (!entries_.contains(found.path)) add_unmentioned(found);
    }
    tell_of_gaps();
    return std::move(entries_);
  }

 private:
  struct Folder {
    std::string path;
    std::vector<FileStatus> lineage;  // itself, and those that it is in
    bool is_crowded;
    bool lacks_files = false;
  };
  struct Found {
    std::string path;
    std::size_t folder;
    std::size_t searched = 0;  // bytes of the text

    std::string_view name() const { return base_name(path); }
  };

  bool is_newly_mentioned(Found& found) const {
    if (found.searched == text_.size() || entries_.contains(found.path)) return false;
    const std::string_view text = std::string_view(text_).substr(found.searched);
    found.searched = text_.size();
    return found.name() == "__init__.py" || mentions(text, name_in_scripts(found.name()));
  }

  void add_mentioned(const Found& found) {
    const FileStatus status = readable_status(found.path);
    const auto bytes = static_cast<std::size_t>(status.st_size);
    Shown& shown = entries_[found.path] = Shown::name_only;
    if (S_ISDIR(status.st_mode)) {
      if (enter(found.path, folders_[found.folder].lineage)) shown = Shown::folder;
    } else if (S_ISREG(status.st_mode) && mentioned_bytes_ + bytes <= kMostMentionedBytes) {
      mentioned_bytes_ += bytes;
      shown = bytes <= kSmallFileBytes ? Shown::small_file : Shown::large_file;
      read_script(found.path, mentions(settings_, found.name()));
    }
  }

  void add_unmentioned(const Found& found) {
    Folder& folder = folders_[found.folder];
    if (folder.is_crowded) return;
    Shown& shown = entries_[found.path] = Shown::name_only;
    const FileStatus status = readable_status(found.path);
    const auto bytes = static_cast<std::size_t>(status.st_size);
    if (!S_ISREG(status.st_mode)) return;
    if (unmentioned_files_ == kMostUnmentionedFiles || bytes > kSmallFileBytes ||
        unmentioned_bytes_ + bytes > kMostUnmentionedBytes) {
      folder.lacks_files = true;
      return;
    }
    ++unmentioned_files_;
    unmentioned_bytes_ += bytes;
    shown = Shown::small_file;
  }

  // Most launch folders hold more than a job reads, and a script may well say "in" or "data"
  // without meaning the folder of its input.
  void tell_of_gaps() {
    std::set<std::string> data_folders;
    std::vector<std::string> paths = context_.options().inputs;
    paths.push_back(context_.options().output);
    std::error_code error;
    const std::filesystem::path here = std::filesystem::current_path(error);
    for (const std::string& path : paths) {
      auto place = (here / path).lexically_normal().lexically_relative(here);
      for (; place.has_relative_path(); place = place.parent_path()) data_folders.insert(place);
    }
    for (const Folder& folder : folders_) {
      const bool is_told = folder.path == "." ? folder.is_crowded
                                              : (folder.is_crowded || folder.lacks_files) &&
                                                    !data_folders.contains(folder.path);
      if (!is_told) continue;
      return context_.notice(fmt::format(
          "{} is too full to copy, so commands saw only some of it; ship what they read with -file",
          folder.path == "." ? "this folder" : printable(folder.path)));
    }
  }

  // Returns false for a link to a folder that it is in.
  bool enter(const std::string& path, std::vector<FileStatus> lineage) {
    const FileStatus status = readable_status(path);
    const auto is_this = [&](const FileStatus& other) { return same_file(other, status); };
    if (!S_ISDIR(status.st_mode) || std::ranges::any_of(lineage, is_this)) return false;
    const bool is_top = lineage.empty();
    const std::vector<FolderEntry> listed = list_folder(path);
    for (const FolderEntry& entry : listed) {
      if (entry.name == kPythonCache || entry.name.starts_with(kScratchPrefix)) continue;
      if (is_top && shipped_.contains(entry.name)) continue;
      found_.push_back({is_top ? entry.name : join_path(path, entry.name), folders_.size()});
    }
    const bool is_crowded = listed_entries_ + listed.size() > kMostListedEntries;
    if (!is_crowded) listed_entries_ += listed.size();
    lineage.push_back(status);
    folders_.push_back({path, std::move(lineage), is_crowded});
    return true;
  }

  // Adds a script to the text, but for its #! line. Any text that the user named counts as one.
  void read_script(const std::string& path, bool is_named) {
    const FileStatus status = readable_status(path);
    const auto bytes = static_cast<std::size_t>(status.st_size);
    if (!S_ISREG(status.st_mode) || bytes > kMostScriptBytes ||
        text_.size() + bytes > kMostSearchedBytes) {
      return;
    }
    std::string script(bytes, '\0');
    script.resize(File::open(path, O_RDONLY).read_at(script, 0));
    if (!is_named && !is_script(path, script)) return;
    if (script.starts_with("#!")) script.erase(0, script.find('\n'));
    if (script.find('\0') == script.npos) text_.append("\n").append(script);
  }

  std::string settings_;
  std::string text_;  // the settings, and then the scripts
  const std::map<std::string, std::string>& shipped_;
  Context& context_;
  std::vector<Folder> folders_;
  std::deque<Found> found_;  // grows while its elements are in use
  LaunchEntries entries_;
  std::size_t listed_entries_ = 0;
  std::size_t mentioned_bytes_ = 0;
  std::size_t unmentioned_bytes_ = 0;
  std::size_t unmentioned_files_ = 0;
};

}  // namespace

bool mentions(std::string_view text, std::string_view name) {
  for (std::size_t at = 0; !name.empty() && (at = text.find(name, at)) != text.npos; ++at) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_word_byte(text[at - 1])) &&
        (end == text.size() || !is_word_byte(text[end]))) {
      return true;
    }
  }
  return false;
}

LaunchEntries choose_launch_entries(std::string settings,
                                    const std::map<std::string, std::string>& shipped,
                                    Context& context) {
  return LaunchChooser(std::move(settings), shipped, context).choose();
}

}  // namespace gpumr::streaming
