#include "gpumr/host/base/memory_budget.hpp"

#include <fmt/core.h>

#include "gpumr/host/base/error.hpp"
#include "gpumr/kernels/limits.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr {

void MemoryBudget::require(std::size_t bytes, std::size_t share, std::string_view what) const {
  if (bytes <= limit_ / share) return;
  throw Error(
      fmt::format("{} needs {}, too much for a memory budget of {}; use --memory {}M or more", what,
                  readable_size(bytes), readable_size(limit_), divide_up(bytes * share, kMiB)));
}

void MemoryBudget::make_room(std::size_t bytes) {
  if (bytes <= available()) return;
  const std::scoped_lock lock(relief_mutex_);
  if (relieve_ && bytes > available()) relieve_();
}

void MemoryBudget::on_pressure(std::function<void()> relieve) {
  const std::scoped_lock lock(relief_mutex_);
  relieve_ = std::move(relieve);
}

}  // namespace gpumr
