// A frame is some sorted records as they are spilled: each key as what it adds to the last, small
// values in few bytes, all compressed with LZ4 and checksummed. It never outlives the process.
#pragma once

#include <string_view>

#include "gpumr/host/backend/run.hpp"

namespace gpumr {

// Appends the frame to `out`.
void encode_frame(RunView records, Buffer<char>& scratch, Buffer<char>& out);

// Removes the first of `frames`, and appends its records to `run`, whose `value_bytes` is set.
// False if the frame is damaged.
[[nodiscard]] bool take_frame(std::string_view& frames, Buffer<char>& scratch, Run& run);

}  // namespace gpumr
