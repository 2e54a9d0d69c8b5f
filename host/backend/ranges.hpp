// A sorted result that is made a piece at a time.
#pragma once

#include <cstddef>

#include "gpumr/host/backend/run.hpp"

namespace gpumr {

// Consecutive key ranges: every key of one is below every key of the next. A range may be empty.
class Ranges {
 public:
  virtual ~Ranges() = default;

  virtual std::size_t size() const = 0;
  // Replaces the records in `run`, reusing its memory, and sets its `value_bytes`. Any range may be
  // loaded any number of times, by many threads at once.
  virtual void load(std::size_t range, Run& run) const = 0;
  // About the most bytes that a loaded range has. It limits how many are loaded at once.
  virtual std::size_t largest_range_bytes() const = 0;
};

}  // namespace gpumr
