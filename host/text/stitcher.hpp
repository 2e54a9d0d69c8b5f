// Finds the n-grams that span the cuts between blocks, in whatever order the blocks come.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpumr/host/text/key_rules.hpp"

namespace gpumr {

class Stitcher {
 public:
  explicit Stitcher(const KeyRules& rules);

  // Any number of threads may call it.
  void stitch(const Block& block, Mapper& mapper);

 private:
  using Cut = std::pair<std::uint32_t, std::uint64_t>;  // the file and the offset
  using Tokens = std::vector<std::string>;

  // Fewer than N tokens of a line, which wait for their neighbours: the first after the cut
  // `begin`, the last before the cut `end`, or all that lie between the two.
  struct Edge {
    std::optional<Cut> begin;
    std::optional<Cut> end;
    Tokens tokens;
    Lease lease;
  };
  using Edges = std::map<Cut, std::shared_ptr<Edge>>;

  std::vector<Edge> edges_of(const Block& block) const;
  void place(Edge edge, Run& ngrams);
  std::optional<Edge> take_edge(const Edges& edges, const std::optional<Cut>& cut);
  void add_ngrams(const Tokens& tokens, const Cut& cut, Run& ngrams) const;

  const KeyRules& rules_;
  std::size_t overlap_;  // N - 1
  std::mutex mutex_;
  Edges by_begin_;
  Edges by_end_;
};

}  // namespace gpumr
