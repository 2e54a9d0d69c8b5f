// Reads files and pipes, decoding them where need be, as blocks.
#pragma once

#include <memory>
#include <vector>

#include "gpumr/host/backend/block.hpp"
#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/cut_rule.hpp"
#include "gpumr/host/input/input_files.hpp"

namespace gpumr {

// Blocks are as large as the space offered allows. One thread that reads alone gets the blocks in
// the order of the files and of their bytes. Bytes are added to `context.progress()` as they are
// read. Several sources may be at work in one context.
std::unique_ptr<BlockSource> make_file_source(std::vector<InputFile> files, const CutRule& rule,
                                              Context& context);

}  // namespace gpumr
