// Hadoop's job properties, under their old and new names.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace gpumr::streaming {

using StringMap = std::map<std::string, std::string, std::less<>>;

// Getters take the new name, expand ${...}, treat an empty value as none and throw UsageError.
class Properties {
 public:
  void set(std::string_view name, std::string value);
  // From "name=value".
  void assign(std::string_view setting);

  std::optional<std::string> find(std::string_view name) const;
  std::string text(std::string_view name, const std::string& otherwise = "") const {
    return find(name).value_or(otherwise);
  }
  std::int64_t number(std::string_view name, std::int64_t otherwise, std::int64_t most) const;
  bool flag(std::string_view name, bool otherwise) const;

  // By new name, and not expanded.
  const StringMap& all() const { return values_; }
  // Sets a variable for each name of each property.
  void export_to(StringMap& environment) const;
  // Throws "NAME: why", with the name as it was typed.
  [[noreturn]] void refuse(std::string_view name, std::string_view why) const;

 private:
  std::string expand(std::string_view name, std::string value) const;
  std::optional<std::string> look_up(const std::string& reference) const;

  StringMap values_;
  StringMap typed_names_;
};

}  // namespace gpumr::streaming
