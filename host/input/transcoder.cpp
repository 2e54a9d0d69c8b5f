#include "gpumr/host/input/transcoder.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>

#include "gpumr/host/base/error.hpp"

namespace gpumr {
namespace {

// More than any character takes, in any encoding.
constexpr std::size_t kCharacterBytes = 32;

struct CloseConverter {
  void operator()(iconv_t converter) const noexcept { iconv_close(converter); }
};
using Converter = std::unique_ptr<void, CloseConverter>;

// Null if iconv knows no such encoding, which it also says when it cannot load its module.
Converter open_converter(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) != -1) return Converter(converter);
  if (errno != EINVAL) throw SystemError(encoding, "load the encoding", errno);
  return nullptr;
}

class Transcoder final : public ByteReader {
 public:
  Transcoder(const std::string& encoding, ByteStream in, std::string name)
      : converter_(open_converter(encoding)),
        encoding_(encoding),
        in_(std::move(in)),
        name_(std::move(name)) {
    if (converter_) return;
    throw Error(fmt::format(
        "{}: iconv cannot load {}; the C library's gconv modules are missing, or memory is short",
        printable(name_), printable(encoding)));
  }

  std::size_t read(std::span<char> into) override {
    if (spare_.empty()) {
      if (into.size() >= kCharacterBytes) return convert(into);
      spare_ = {spare_bytes_.data(), convert(spare_bytes_)};
    }
    const std::size_t bytes = spare_.copy(into.data(), into.size());
    spare_.remove_prefix(bytes);
    return bytes;
  }

 private:
  std::size_t convert(std::span<char> into) {
    char* out = into.data();
    std::size_t room = into.size();
    while (room == into.size()) {
      const std::string_view bytes = in_.peek(kCharacterBytes);
      // With no input, iconv gives up a character that it held back in case an accent followed.
      char* next = bytes.empty() ? nullptr : const_cast<char*>(bytes.data());
      std::size_t left = bytes.size();
      const bool stopped = iconv(converter_.get(), &next, &left, &out, &room) == ~std::size_t{0};
      const int cause = errno;
      if (bytes.empty()) break;
      in_.skip(bytes.size() - left);
      offset_ += bytes.size() - left;
      if (stopped && left == bytes.size() && room == into.size()) fail(cause);
    }
    return into.size() - room;
  }

  [[noreturn]] void fail(int cause) const {
    if (cause == EINVAL) {
      throw Error(fmt::format("{}: ends inside the {} character at byte {}; is the file cut short?",
                              printable(name_), printable(encoding_), offset_));
    }
    throw Error(fmt::format("{}: byte {} is not {}; name the file's encoding with --encoding",
                            printable(name_), offset_, printable(encoding_)));
  }

  Converter converter_;
  std::string encoding_;
  ByteStream in_;
  std::string name_;
  std::uint64_t offset_ = 0;
  // For a caller whose room may not hold a character.
  std::array<char, kCharacterBytes> spare_bytes_{};
  std::string_view spare_;
};

}  // namespace

void check_encoding(const std::string& encoding) {
  if (encoding.empty() || open_converter(encoding)) return;
  throw UsageError(
      fmt::format("--encoding: {} is unknown; `iconv -l` lists the names", printable(encoding)));
}

std::unique_ptr<ByteReader> make_transcoder(const std::string& encoding, ByteStream in,
                                            std::string name) {
  return std::make_unique<Transcoder>(encoding, std::move(in), std::move(name));
}

}  // namespace gpumr
