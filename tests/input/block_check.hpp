// Reads a source, and checks its blocks against the text that its files are known to hold.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "gpumr/host/input/file_source.hpp"

namespace gpumr::testing {

struct ReadBlock {
  std::string text;
  Block block;  // without its text and storage
  bool in_space;
};

// Lines, words, words with line ends preferred, and a rule that uses all the context it may.
const std::vector<CutRule>& sample_rules();

// Each thread takes the space sizes in turn, starting at a different one.
std::vector<ReadBlock> read_blocks(BlockSource& source, Context& context,
                                   const std::vector<std::size_t>& space_sizes,
                                   unsigned threads = 1);

// Empty if the blocks keep Block's contract and hold each file's text exactly once; otherwise says
// what is wrong. `texts` are decoded, and keep any byte-order mark.
std::string check_blocks(const std::vector<ReadBlock>& blocks,
                         const std::vector<std::string>& texts, const CutRule& rule);

}  // namespace gpumr::testing
