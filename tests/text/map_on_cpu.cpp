#include "gpumr/host/text/key_rules.hpp"
#include "gpumr/tests/text/count_keys.hpp"
#include "gpumr/tests/text/on_backend.hpp"

namespace gpumr::testing {

std::string backend_problem() { return ""; }

KeyCounts map_blocks(const KeyRules& rules, const std::vector<Block>& blocks) {
  const auto finder = rules.make_finder();
  KeyCounts counts;
  for (const Block& block : blocks) {
    finder->find(block, [&](const Spans& keys) {
      for (std::size_t at = 0; at < keys.size; ++at) ++counts[keys[at].str()];
    });
  }
  return counts;
}

}  // namespace gpumr::testing
