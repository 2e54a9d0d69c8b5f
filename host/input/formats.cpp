#include "gpumr/host/input/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/base/names.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {
namespace {

using namespace std::string_view_literals;

bool has_at(std::string_view head, std::size_t at, std::string_view bytes) {
  return at <= head.size() && head.substr(at).starts_with(bytes);
}

Codec codec_by_suffix(std::string_view path) {
  if (has_suffix(path, ".gz")) return Codec::gzip;
  if (has_suffix(path, ".zst") || has_suffix(path, ".zstd")) return Codec::zstd;
  if (has_suffix(path, ".bz2")) return Codec::bzip2;
  return has_suffix(path, ".xz") ? Codec::xz : Codec::none;
}

Codec codec_by_magic(std::string_view head) {
  if (head.starts_with("\x1F\x8B\x08")) return Codec::gzip;
  const bool skippable_frame = has_at(head, 1, "\x2A\x4D\x18") && (head[0] & 0xF0) == 0x50;
  if (skippable_frame || head.starts_with("\x28\xB5\x2F\xFD")) return Codec::zstd;
  if (head.starts_with("\xFD\x37zXZ\0"sv)) return Codec::xz;
  // After the level comes the first block, or the end of an empty stream.
  const bool bzip2 = head.starts_with("BZh") &&
                     (has_at(head, 4, "1AY&SY") || has_at(head, 4, "\x17rE8P\x90")) &&
                     head[3] >= '1' && head[3] <= '9';
  return bzip2 ? Codec::bzip2 : Codec::none;
}

// Whether a control character that text has no use for comes early.
bool starts_binary(std::string_view head) {
  return std::ranges::any_of(head.substr(0, 32), [](unsigned char c) {
    return c < '\t' || (c > '\r' && c < ' ' && c != '\x1B');
  });
}

// "%PDF-1.7" alone on its line, and then a comment or an object.
bool starts_pdf(std::string_view head) {
  const std::size_t next = head.find_first_not_of(" \r\n", 8);
  if (next == std::string_view::npos || head[6] != '.' || !is_line_end(head[next - 1]))
    return false;
  return head[next] == '%' || head.substr(next, 16).find(" 0 obj") != std::string_view::npos;
}

struct Foreign {
  const char* name;
  const char* advice;
};

constexpr const char* kUnpack = "unpack it first";
constexpr const char* kUseColumn = "read its text column with gpumr.count_texts or gpumr.spark";
constexpr const char* kUseHadoop = "pipe `hadoop fs -text FILE` to the input -";
constexpr Foreign kZip{"a zip archive or an Office document", "unzip it, or save it as text"};
constexpr Foreign kTar{"a tar archive", "unpack it, or pipe `tar -xOf FILE` to the input -"};
constexpr Foreign kLz4{"lz4 data", "pipe `lz4 -dc FILE` to the input -"};
constexpr Foreign kSnappy{"Snappy data", kUseHadoop};
constexpr Foreign kDeflate{"deflate data", kUseHadoop};

struct Signature {
  std::string_view magic;
  Foreign format;
  bool (*confirms)(std::string_view head) = nullptr;  // where prose could start with the magic
  std::size_t at = 0;
};

constexpr std::array kSignatures{
    Signature{"PK\3\4", kZip},
    Signature{"PK\5\6", kZip},
    Signature{"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", {"an Office document", "save it as text"}},
    Signature{"ustar\0"sv, kTar, nullptr, 257},
    Signature{"ustar  \0"sv, kTar, nullptr, 257},
    Signature{"%PDF-", {"a PDF document", "pipe `pdftotext FILE -` to the input -"}, starts_pdf},
    Signature{"PAR1", {"a Parquet file", kUseColumn}, starts_binary},
    Signature{"ORC", {"an ORC file", kUseColumn}, starts_binary},
    Signature{"Obj\1", {"an Avro file", kUseColumn}},
    Signature{"SEQ\6", {"a Hadoop SequenceFile", kUseHadoop}},
    Signature{"\x04\x22\x4D\x18", kLz4},
    Signature{"\x02\x21\x4C\x18", kLz4},
    Signature{"\xFF\6\0\0sNaPpY"sv, kSnappy},
    Signature{"7z\xBC\xAF\x27\x1C", {"a 7z archive", kUnpack}},
    Signature{"Rar!\x1A\7", {"a RAR archive", kUnpack}},
    Signature{"\x89LZO\0"sv, {"LZO data", "pipe `lzop -dc FILE` to the input -"}},
    Signature{"\x1F\x9D\x90", {"compress (.Z) data", "pipe `zcat FILE` to the input -"}},
};

[[noreturn]] void refuse(std::string_view path, const Foreign& format) {
  throw Error(
      fmt::format("{}: holds {}, not text; {}", printable(path), format.name, format.advice));
}

}  // namespace

const char* codec_name(Codec codec) {
  constexpr std::array kNames{"plain", "gzip", "zstd", "bzip2", "xz"};
  return kNames.at(static_cast<std::size_t>(codec));
}

bool has_codec_suffix(std::string_view path) { return codec_by_suffix(path) != Codec::none; }

Codec codec_of(std::string_view head, std::string_view path) {
  // As Hadoop writes them, these three have no magic number.
  if (has_suffix(path, ".snappy")) refuse(path, kSnappy);
  if (has_suffix(path, ".deflate")) refuse(path, kDeflate);
  if (has_suffix(path, ".lz4")) refuse(path, kLz4);
  const Codec found = codec_by_magic(head);
  const Codec promised = codec_by_suffix(path);
  if (promised == Codec::none || promised == found) return found;
  throw Error(fmt::format("{}: is named as {} but {}; fetch it again, or rename it",
                          printable(path), codec_name(promised),
                          head.empty()           ? "is empty"
                          : found == Codec::none ? "does not start like it"
                                                 : fmt::format("holds {}", codec_name(found))));
}

std::string encoding_of(std::string_view head, std::string_view path, const std::string& option) {
  if (codec_by_magic(head) != Codec::none) {
    refuse(path, {"data that was compressed twice", "decompress it once first"});
  }
  for (const Signature& signature : kSignatures) {
    if (has_at(head, signature.at, signature.magic) &&
        (signature.confirms == nullptr || signature.confirms(head))) {
      refuse(path, signature.format);
    }
  }
  const bool is_utf8 =
      option.empty() || same_letters(option, "utf-8") || same_letters(option, "utf8");
  if (head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)) {
    if (!is_utf8) return option;
    throw Error(fmt::format("{}: starts with UTF-32's byte-order mark; add --encoding UTF-32",
                            printable(path)));
  }
  if (head.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (head.starts_with("\xFE\xFF")) return "UTF-16BE";
  return is_utf8 || head.starts_with(kUtf8Mark) ? "" : option;
}

}  // namespace gpumr
