// IK's smart mode done slowly, step by step as IK does it, to check the fast one against.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace gpumr::testing {

class PlainIk {
 public:
  // Each list has a word on each line.
  PlainIk(std::string_view words, std::string_view units);

  // As testing::cut gives them. Clusters are never shortened.
  std::string cut(std::string_view text) const;

 private:
  std::set<std::u32string> words_;
  std::set<std::u32string> units_;
};

}  // namespace gpumr::testing
