// Ranges that change another's records as they are loaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "gpumr/host/backend/ranges.hpp"

namespace gpumr {

// Only the first `most` ranges are kept. The source is destroyed before `edit` and what it holds.
std::unique_ptr<Ranges> edit_ranges(std::unique_ptr<Ranges> source,
                                    std::function<void(std::size_t range, Run& run)> edit,
                                    std::size_t most = SIZE_MAX);

inline std::unique_ptr<Ranges> keep_alive(std::unique_ptr<Ranges> ranges,
                                          std::shared_ptr<void> owner) {
  return edit_ranges(std::move(ranges), [owner = std::move(owner)](std::size_t, Run&) {});
}

}  // namespace gpumr
