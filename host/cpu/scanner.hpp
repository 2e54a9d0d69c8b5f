// Finds Hadoop's words, lines or a tokenizer's tokens with SIMD.
#pragma once

#include <memory>

#include "gpumr/host/backend/record_finder.hpp"

namespace gpumr {

// It reads only `block.text`, which may be any padded text that ends in LF.
std::unique_ptr<RecordFinder> make_scanner(Records records);
// The same for token text (kernels/text/token_text.hpp).
std::unique_ptr<RecordFinder> make_token_scanner();

}  // namespace gpumr
