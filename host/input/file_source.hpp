// Reads files and pipes, decoding them where need be, as blocks.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpumr/host/backend/block.hpp"
#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/cut_rule.hpp"
#include "gpumr/host/input/input_files.hpp"

namespace gpumr {

// Blocks are as large as the space offered allows. One thread that reads alone gets the blocks in
// the order of the files and of their bytes. Bytes are added to `context.progress()` as they are
// read. Several sources may be at work in one context.
//
// A block's text may start anywhere in the space. next() returns false only once no other thread
// can find more. It may wait for other threads to let go of their Block::storage, so a thread that
// stops reading must destroy or clear its Block.
std::unique_ptr<BlockSource> make_file_source(std::vector<InputFile> files, const CutRule& rule,
                                              Context& context);

// The text of a side file, such as a stop list: decompressed, in UTF-8 if it is marked as UTF-16,
// and without its byte-order mark. --encoding does not apply. Holds up to kMaxLineBytes.
std::string read_whole_file(const std::string& path, Context& context);

}  // namespace gpumr
