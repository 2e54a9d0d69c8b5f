// Runs a plan's passes on the CPU, a cache-sized piece at a time.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/host/text/key_rules.hpp"
#include "gpumr/kernels/text/pass.hpp"

namespace gpumr {

// Text up to this size is worked on in buffers that each thread keeps. A longer stretch with no
// cut gets room for itself, and gives it back.
inline constexpr std::size_t kOversizedBytes = 128 * kKiB;

// Each thread has its own.
class PassChain {
 public:
  // Gets what the last pass made of a piece, padded, and the piece's place in the block.
  using Sink = std::function<void(Text made, const char* origin)>;

  explicit PassChain(const KeyRules& rules);

  // `part` of the block lies between two cuts. A fault ends the run.
  Tally run(const Block& block, Text part, const Sink& sink);
  // The first pass's `next_cut`.
  std::size_t next_cut(Text text, std::size_t from, std::size_t limit) const;

 private:
  struct Stage {
    Buffer<char> out;
    Buffer<char> scratch;
    Lease lease;
  };
  struct Call {
    const Block& block;
    const Sink& sink;
    Tally tally;
    const char* origin;
  };

  void feed(std::size_t index, Text text, Call& call);
  Text rewrite(std::size_t index, Text piece, Call& call);

  const KeyRules& rules_;
  std::vector<Stage> stages_;
};

}  // namespace gpumr
