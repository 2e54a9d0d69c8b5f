#include "gpumr/host/input/text_stream.hpp"

#include <algorithm>

#include "gpumr/host/input/decoders.hpp"
#include "gpumr/host/input/formats.hpp"
#include "gpumr/host/input/long_record.hpp"
#include "gpumr/host/input/transcoder.hpp"

namespace gpumr {
namespace {

class FileReader final : public ByteReader {
 public:
  FileReader(StoredFile file, std::atomic<std::uint64_t>* read_bytes, const Cancel& cancel)
      : file_(std::move(file)), read_bytes_(read_bytes), cancel_(cancel) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t bytes = file_.file().read_some(into, cancel_);
    if (read_bytes_ != nullptr) *read_bytes_ += bytes;
    return bytes;
  }

 private:
  StoredFile file_;
  std::atomic<std::uint64_t>* read_bytes_;
  const Cancel& cancel_;
};

}  // namespace

TextStream::TextStream(StoredFile file, std::string encoding,
                       std::atomic<std::uint64_t>* read_bytes, Context& context)
    : name_(file.name()),
      encoding_(std::move(encoding)),
      context_(context),
      bytes_(std::make_unique<FileReader>(std::move(file), read_bytes, context.cancel())) {}

ByteStream& TextStream::text() {
  if (stage_ == Stage::stored) {
    if (const Codec codec = codec_of(bytes_.peek(kHeadBytes), name_); codec != Codec::none) {
      bytes_ = ByteStream(make_decoder(codec, std::move(bytes_), name_, context_));
    }
    stage_ = Stage::decompressed;
  }
  if (stage_ == Stage::decompressed) {
    const std::string encoding = encoding_of(bytes_.peek(kHeadBytes), name_, encoding_);
    if (!encoding.empty()) bytes_ = ByteStream(make_transcoder(encoding, std::move(bytes_), name_));
    stage_ = Stage::converted;
  }
  if (stage_ == Stage::converted) {
    if (bytes_.peek(kUtf8Mark.size()).starts_with(kUtf8Mark)) offset_ = kUtf8Mark.size();
    bytes_.skip(offset_);
    stage_ = Stage::ready;
  }
  return bytes_;
}

Piece TextStream::read_records(std::span<char> room, const CutRule& rule) {
  // No piece is long enough to hide a record that is past the limit.
  const std::size_t wanted =
      std::min(std::max<std::size_t>(room.size(), 1) - 1, rule.max_record_bytes);
  const Text filled(room.data(), text().fill(room.first(wanted)));
  if (filled.size() < wanted)
    return advance({.text = room.first(filled.size()), .ends_file = true});

  std::optional<std::size_t> cut;
  if (wanted > kCutContextBytes) {
    const std::size_t to = wanted - kCutContextBytes;
    if (rule.prefer_line_ends) cut = last_cut(kCutAtLines, filled, (to + 1) / 2, to);
    if (!cut) cut = last_cut(rule, filled, 1, to);
  }
  bytes_.unread(filled.view().substr(cut.value_or(0)));
  return advance({.text = room.first(cut.value_or(0))});
}

Piece TextStream::read_record(const CutRule& rule) {
  ByteStream& in = text();
  return advance(read_long_record(in, 0, {name_, offset_}, rule, context_));
}

Piece TextStream::advance(Piece piece) {
  piece.offset = offset_;
  piece.begins_mid_line = mid_line_;
  offset_ += piece.text.size();
  if (!piece.text.empty()) mid_line_ = !is_line_end(piece.text.back());
  return piece;
}

}  // namespace gpumr
