// The hidden folder in which a job's output grows, and the only code that deletes an output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpumr/host/base/file.hpp"
#include "gpumr/host/base/folder.hpp"

namespace gpumr {

inline constexpr std::string_view kSuccessName = "_SUCCESS";

// Whether it is the prefix, by default any command's, and five or more digits.
bool is_part_name(std::string_view name, std::string_view prefix = "");
// Whether it is a regular file, and a part or _SUCCESS.
bool is_job_file(const FolderEntry& entry, std::string_view part_prefix = "");

// Removes the job files of any command, and the folder if that empties it. Returns whether it is
// gone. Nothing else is ever deleted, whatever has been renamed to `path`.
bool remove_job_folder(const std::string& path) noexcept;

// Opens a folder, but not a link to one.
File open_folder(const std::string& path);
// Whether `path` is a name of this open file.
bool is_named(const File& file, const std::string& path);
// False only if another process has the lock. It lasts until the folder is closed.
bool try_lock(const File& folder);

// Calls `remove` on the folders of this kind that killed jobs left in `parent`. Returns how the
// name of a new one must start; its job must lock it.
std::string remove_abandoned(const std::string& parent, std::string_view kind,
                             bool (*remove)(const std::string& path));

// Makes a folder and its missing parents. When destroyed, removes those it made that are empty.
class MadeFolders {
 public:
  MadeFolders() = default;
  MadeFolders(const MadeFolders&) = delete;
  MadeFolders& operator=(const MadeFolders&) = delete;
  ~MadeFolders();

  void make(const std::string& folder);
  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::vector<std::string> paths_;
};

// When destroyed, calls remove_job_folder(path()).
class Staging {
 public:
  // Makes `parent` if need be, and clears it of what killed jobs left.
  explicit Staging(const std::string& parent);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  const std::string& path() const { return path_; }
  const File& folder() const { return folder_; }
  // Makes a rename within the parent durable, and the parents that were made.
  void sync_parents() const;
  // After the commit: unlocks the folder, and leaves path() alone from now on.
  void release();

 private:
  bool try_make(const std::string& prefix);
  void discard() noexcept;

  std::string parent_;
  MadeFolders made_;
  std::string path_;
  File folder_;
};

// What comes before the last '/': "." if there is none.
std::string parent_of(const std::string& path);

}  // namespace gpumr
