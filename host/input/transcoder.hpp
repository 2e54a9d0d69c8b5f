// Converts text to UTF-8.
#pragma once

#include <memory>
#include <string>

#include "gpumr/host/input/byte_stream.hpp"

namespace gpumr {

// Throws UsageError unless the name is empty or iconv knows it.
void check_encoding(const std::string& encoding);

// Its read() throws, naming the file and the offset, for bytes that are not in the encoding.
std::unique_ptr<ByteReader> make_transcoder(const std::string& encoding, ByteStream in,
                                            std::string name);

}  // namespace gpumr
