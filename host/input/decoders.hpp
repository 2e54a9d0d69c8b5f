// Decompresses gzip, zstd, bzip2 and xz.
#pragma once

#include <memory>
#include <string>

#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/byte_stream.hpp"
#include "gpumr/host/input/formats.hpp"

namespace gpumr {

// Reads every member of `in`. Its read() throws Error for data that is corrupt or cut short, or
// whose window outgrows MemoryBudget::kDecoderShare, and DecoderMustWait while others hold that.
std::unique_ptr<ByteReader> make_decoder(Codec codec, ByteStream in, std::string name,
                                         Context& context);

}  // namespace gpumr
