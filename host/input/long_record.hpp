// Reads a record that may be longer than any block.
#pragma once

#include <cstddef>

#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/byte_stream.hpp"
#include "gpumr/host/input/cuts.hpp"
#include "gpumr/kernels/byte_job.hpp"

namespace gpumr {

// Reads up to the next cut, into storage of the piece's own. The record is at `where`, and starts
// after the `lead_bytes` that `in` gives first, as context for the rule. Waits while other long
// records fill their share of memory. Throws if it is past the rule's limit, or cannot fit.
Piece read_long_record(ByteStream& in, std::size_t lead_bytes, const Position& where,
                       const CutRule& rule, Context& context);

}  // namespace gpumr
