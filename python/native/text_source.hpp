// Makes blocks of the texts that another thread supplies.
#pragma once

#include <memory>
#include <optional>

#include "gpumr/host/backend/block.hpp"
#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/cut_rule.hpp"
#include "handoff.hpp"
#include "text_column.hpp"

namespace gpumr::python {

// No column in it is empty.
using TextQueue = Handoff<std::shared_ptr<const TextColumn>>;

// Each text gets an LF unless it ends in one, so texts never join and an empty one is an empty
// line.
std::unique_ptr<BlockSource> make_text_source(TextQueue& queue,
                                              std::optional<std::uint64_t> expected_bytes,
                                              const CutRule& rule, Context& context);

}  // namespace gpumr::python
