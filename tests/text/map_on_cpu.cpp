#include "gpumr/host/text/key_rules.hpp"
#include "gpumr/tests/text/count_keys.hpp"

namespace gpumr::testing {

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
