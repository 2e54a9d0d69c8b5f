#include "gpumr/tests/support/scratch.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "gpumr/host/base/error.hpp"

namespace gpumr::testing {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "gpumr-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw SystemError(name, "create", errno);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view bytes) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  if (!(std::ofstream(file, std::ios::binary) << bytes)) throw SystemError(name, "write", errno);
  return file;
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw SystemError(path.string(), "open", errno);
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return bytes.str();
}

std::filesystem::path source_dir() { return GPUMR_SOURCE_DIR; }

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace gpumr::testing
