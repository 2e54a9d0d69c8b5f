// Finds the records of a block on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "gpumr/host/backend/block.hpp"

namespace gpumr {

// Record `i` is `text[bounds[2 * i] .. bounds[2 * i + 1])`. `text` is padded; it is the block's, or
// what a tokenizer made of it.
struct Spans {
  Text text;
  const std::uint32_t* bounds = nullptr;
  std::size_t size = 0;

  Text operator[](std::size_t at) const {
    return {text.data() + bounds[2 * at], bounds[2 * at + 1] - bounds[2 * at]};
  }
};

// Each thread has its own.
class RecordFinder {
 public:
  virtual ~RecordFinder() = default;

  // Calls `take` with the records in order, a cache's worth at a time.
  virtual void find(const Block& block, const std::function<void(const Spans&)>& take) = 0;
};

using MakeRecordFinder = std::function<std::unique_ptr<RecordFinder>()>;

}  // namespace gpumr
