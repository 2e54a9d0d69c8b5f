// Says which bucket of keys a key belongs to.
//
// A search compares seven bytes at a time, as numbers. Where several splitters share those, a
// deeper search starts after all that they share, so long common prefixes cost one comparison.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "gpumr/host/backend/run.hpp"

namespace gpumr::cpu {

class Splitters {
 public:
  static constexpr std::size_t kBatch = 8;

  // `splitters` ascend. Bucket `i` holds the keys that exactly `i` splitters are not above.
  explicit Splitters(Run splitters);

  std::size_t buckets() const { return keys_.size() + 1; }
  // Finds kBatch padded keys together, so that their loads overlap.
  void find(const Text* keys, std::uint32_t* buckets) const;

 private:
  static constexpr std::uint32_t kNoChild = ~std::uint32_t{0};

  struct Branch {
    std::uint32_t first;  // splitter with this digit
    std::uint32_t child;  // the node that tells several such splitters apart
  };
  struct Node {
    Text shared;                        // by all its splitters
    std::vector<std::uint64_t> digits;  // distinct, then one that is above them all
    std::vector<Branch> branches;
  };

  void add_node(std::uint32_t begin, std::uint32_t end);
  std::uint32_t find_from(const Node* node, std::size_t depth, Text key) const;

  Run keys_;
  std::vector<Node> nodes_;
};

}  // namespace gpumr::cpu
