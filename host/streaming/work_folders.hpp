// The private folders in which commands run, one for each worker.
//
// Each holds copies of the shipped files and of some in the launch folder. Small files are the
// worker's own. Large files and shipped folders are links to the job's copy. No link leads to a
// file of the user's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpumr/host/base/context.hpp"
#include "gpumr/host/base/file.hpp"
#include "gpumr/host/streaming/launch_folder.hpp"

namespace gpumr::streaming {

struct ShippedFile {
  std::string path;
  std::string name;
};

// Takes a list of PATH or PATH#NAME, where a PATH may be a glob. Throws for one that is missing.
void add_shipped_files(const std::string& list, std::vector<ShippedFile>& files);

class WorkFolders {
 public:
  // `settings` has the commands, and whatever else may name files for them.
  WorkFolders(const std::vector<ShippedFile>& files, std::string settings, Context& context);

  // An absolute path. Only that worker may call it.
  const std::string& of_worker(unsigned worker);
  // What to add to a failure's message if the command seems to lack a file.
  std::string advice_on(std::string_view errors) const;

 private:
  struct Entry {
    Shown shown;
    std::string source;
    bool is_shipped;
  };
  // Removes its folder with all that is in it, following no link.
  struct Root {
    explicit Root(const std::string& parent);
    Root(const Root&) = delete;
    Root& operator=(const Root&) = delete;
    ~Root();

    std::string path;
    File lock;
  };

  void add(const std::string& name, Entry entry);

  Context& context_;
  Root root_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> folders_;
};

}  // namespace gpumr::streaming
