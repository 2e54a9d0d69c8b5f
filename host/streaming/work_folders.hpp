// The private folders in which commands run, one for each worker.
//
// Each holds the shipped files and, as Hadoop's local runner would show them, those of the launch
// folder. Small files are the worker's own copies. Large shipped files and shipped folders are
// links to the job's copy, and the rest are links into the launch folder.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpumr/host/base/context.hpp"

namespace gpumr::streaming {

struct ShippedFile {
  std::string path;
  std::string name;
};

// Takes a list of PATH or PATH#NAME, where a PATH may be a glob. Throws for one that is missing.
void add_shipped_files(const std::string& list, std::vector<ShippedFile>& files);

class WorkFolders {
 public:
  // Of a launch folder that is too full to mirror, only the entries named in `commands` show.
  WorkFolders(const std::vector<ShippedFile>& files, const std::string& commands, Context& context);

  // An absolute path. Only that worker may call it.
  const std::string& of_worker(unsigned worker);

 private:
  struct Entry {
    std::string source;
    bool is_copied = false;
    bool may_vanish = false;  // it only happens to be in the launch folder
  };
  // Removes its folder with all that is in it, following no link.
  struct Root {
    explicit Root(const std::string& parent);
    Root(const Root&) = delete;
    Root& operator=(const Root&) = delete;
    ~Root();

    std::string path;
  };

  void add_launch_folder(const std::string& commands);

  Context& context_;
  Root root_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> folders_;
};

}  // namespace gpumr::streaming
