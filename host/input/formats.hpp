// Tells a file's format from its first bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpumr {

enum class Codec : std::uint8_t { none, gzip, zstd, bzip2, xz };

// A `head` holds a file's first kHeadBytes or more, or all of a shorter file.
inline constexpr std::size_t kHeadBytes = 512;
inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

const char* codec_name(Codec codec);
bool has_codec_suffix(std::string_view path);

// Throws for a suffix that promises a codec which the bytes lack, or one that cannot be read.
Codec codec_of(std::string_view head, std::string_view path);

// The encoding to convert from; empty for UTF-8. A byte-order mark overrides `option`. `head` is
// decompressed. Throws for a format that is plainly not text.
std::string encoding_of(std::string_view head, std::string_view path, const std::string& option);

// Whether the stored bytes are the text. Throws as the two above do.
inline bool is_plain_text(std::string_view head, std::string_view path, const std::string& option) {
  return codec_of(head, path) == Codec::none && encoding_of(head, path, option).empty();
}

}  // namespace gpumr
