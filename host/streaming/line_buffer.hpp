// Gathers what a command prints into whole lines.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "gpumr/host/base/memory_budget.hpp"
#include "gpumr/host/streaming/lines.hpp"

namespace gpumr::streaming {

class LineBuffer {
 public:
  // `what` starts the message for a line that is too long.
  LineBuffer(TakeLines take, std::string what, MemoryBudget& budget)
      : take_(std::move(take)), what_(std::move(what)), budget_(budget), memory_(budget) {}

  std::span<char> room();
  // This many bytes were put in room().
  void filled(std::size_t bytes);
  // A last line needs no end.
  void finish();

 private:
  void pass_on_lines();
  void check_length(std::size_t bytes) const;

  TakeLines take_;
  std::string what_;
  MemoryBudget& budget_;
  Lease memory_;
  Buffer<char> text_;
  std::size_t searched_ = 0;  // leading bytes that hold no line end
  bool after_cr_ = false;     // the last byte passed on was a CR
};

}  // namespace gpumr::streaming
