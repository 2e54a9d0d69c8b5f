// The input of each map task. It is cut where Hadoop's local runner cuts it, whatever the threads.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpumr/host/input/input_files.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr::streaming {

struct SplitRules {
  std::uint64_t tasks = 1;  // a wish, which can only make splits smaller than a block
  std::uint64_t least_bytes = 1;
  std::uint64_t block_bytes = 0;
};

// The lines that start after `start`, up to and at `start + length`; the first split has line one.
struct Split {
  const InputFile* file = nullptr;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  bool is_last = true;

  // For messages.
  std::string name() const;
};

// The largest first. They point into `files`.
std::vector<Split> plan_splits(const std::vector<InputFile>& files, const SplitRules& rules,
                               const Context& context);

// Calls `take` with padded lines that all end in LF, until it returns false. With a separator, each
// line comes after its offset and that.
void read_split(const Split& split, const std::optional<std::string>& offset_separator,
                Context& context, const std::function<bool(Text lines)>& take);

}  // namespace gpumr::streaming
