// Files for tests.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace gpumr::testing {

// A new folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }
  // Makes the file and its parents, and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

// The checkout that built the tests.
std::filesystem::path source_dir();

// The message of the gpumr::Error that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

}  // namespace gpumr::testing
