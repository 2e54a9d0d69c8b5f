#include "gpumr/host/spill/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace gpumr {

File open_scratch_file(const Context& context) {
  const std::string folder = context.temp_dir();
  const std::string name = folder + " (scratch space, set by --temp-dir)";
  Descriptor file(
      TEMP_FAILURE_RETRY(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600)));
  if (!file && (errno == EOPNOTSUPP || errno == EISDIR)) {  // NFS, for one
    std::string path = folder + "/.gpumr-spill-XXXXXX";
    file = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (file) ::unlink(path.c_str());
  }
  if (!file) throw SystemError(name, "create a file", errno);
  return {std::move(file), name};
}

}  // namespace gpumr
