#include "gpumr/host/input/decoders.hpp"

#include <bzlib.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#define ZSTD_STATIC_LINKING_ONLY  // for ZSTD_getFrameHeader
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

#include "gpumr/host/input/reservation.hpp"

namespace gpumr {
namespace {

// The most output of one step, so that a window's lease keeps up with it and a cancel is seen.
constexpr std::size_t kStepBytes = kMiB;
// A decoder's tables and the buffers around it.
constexpr std::size_t kStateBytes = 512 * kKiB;

// Runs a codec over member after member, and accounts for its memory.
class Decoder : public ByteReader {
 public:
  Decoder(Codec codec, ByteStream in, std::string name, Context& context)
      : codec_(codec),
        in_(std::move(in)),
        name_(std::move(name)),
        context_(context),
        memory_(context.memory(), MemoryBudget::kDecoderShare) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  std::size_t read(std::span<char> into) final {
    into = into.first(std::min(into.size(), kStepBytes));
    for (;;) {
      context_.cancel().check();
      if (!in_member_) {
        const std::string_view header = in_.peek(kHeadBytes);
        if (header.empty()) return 0;
        begin_member(header);
        in_member_ = true;
        member_bytes_ = 0;
      }
      const std::string_view input = in_.peek(1);
      const Step step = decode(input, into);
      const std::size_t consumed = input.size() - step.input_left;
      const std::size_t produced = into.size() - step.room_left;
      in_.skip(consumed);
      in_member_ = !step.ends_member;
      charge(produced);
      if (produced > 0) return produced;
      if (input.empty() && in_member_) fail("is cut short");
    }
  }

 protected:
  struct Step {
    std::size_t input_left;
    std::size_t room_left;
    bool ends_member;
  };

  // Either may be repeated after it throws DecoderMustWait. `input` is empty only at the end.
  virtual void begin_member(std::string_view header) = 0;
  virtual Step decode(std::string_view input, std::span<char> into) = 0;

  // The member may come to fill a window of this size, one byte for each byte of its output.
  void expect_window(std::size_t bytes) { reserve(kStateBytes, bytes); }

  void reserve(std::size_t state_bytes, std::size_t window_bytes) {
    const std::size_t most = std::min(state_bytes + window_bytes, memory_.share_bytes());
    if (!memory_.try_grow(most)) throw DecoderMustWait{most};
    state_bytes_ = state_bytes;
    window_bytes_ = window_bytes;
    memory_.use(state_bytes);
  }

  [[noreturn]] void fail(std::string_view problem = "is corrupt") const {
    throw Error(fmt::format("{}: the {} data {}; fetch or compress the file again",
                            printable(name_), codec_name(codec_), problem));
  }

 private:
  // Untouched pages cost nothing, so a short file may declare any window.
  void charge(std::size_t produced) {
    member_bytes_ += produced;
    const std::size_t touched =
        state_bytes_ + std::min<std::uint64_t>(member_bytes_, window_bytes_);
    if (touched > memory_.share_bytes()) {
      context_.memory().require(
          state_bytes_ + window_bytes_, MemoryBudget::kDecoderShare,
          fmt::format("{}: its {} window", printable(name_), codec_name(codec_)));
    }
    memory_.use(touched);
  }

  Codec codec_;
  ByteStream in_;
  std::string name_;
  Context& context_;
  Reservation memory_;
  bool in_member_ = false;
  std::uint64_t member_bytes_ = 0;
  std::size_t state_bytes_ = 0;
  std::size_t window_bytes_ = 0;
};

template <class Byte>
Byte* as_bytes(const char* data) {
  return reinterpret_cast<Byte*>(const_cast<char*>(data));
}

class GzipDecoder final : public Decoder {
 public:
  using Decoder::Decoder;

 private:
  void begin_member(std::string_view header) override {
    if (!std::string_view("\x1F\x8B").starts_with(header.substr(0, 2))) {
      fail("is followed by other bytes");
    }
    expect_window(0);
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = {};
    in_header_ = true;
  }

  Step decode(std::string_view input, std::span<char> into) override {
    state_.next_in = as_bytes<std::uint8_t>(input.data());
    state_.avail_in = input.size();
    state_.next_out = as_bytes<std::uint8_t>(into.data());
    state_.avail_out = into.size();
    // isal_inflate would read the header too, but forgets its flags if it arrives in two parts.
    if (in_header_ && !input.empty()) {
      const int status = isal_read_gzip_header(&state_, &header_);
      if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT) fail();
      in_header_ = status == ISAL_END_INPUT;
    }
    if (!in_header_ && isal_inflate(&state_) != ISAL_DECOMP_OK) fail();
    return {state_.avail_in, state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH};
  }

  inflate_state state_;
  isal_gzip_header header_;
  bool in_header_ = false;
};

class ZstdDecoder final : public Decoder {
 public:
  using Decoder::Decoder;
  ~ZstdDecoder() override { ZSTD_freeDCtx(state_); }

 private:
  void begin_member(std::string_view header) override {
    ZSTD_frameHeader frame;
    if (check(ZSTD_getFrameHeader(&frame, header.data(), header.size())) > 0) fail("is cut short");
    expect_window(frame.frameType == ZSTD_frame ? std::min(frame.windowSize, frame.frameContentSize)
                                                : 0);
    if (state_ != nullptr) return;
    state_ = ZSTD_createDCtx();
    if (state_ == nullptr) throw std::bad_alloc();
    check(ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX));
  }

  Step decode(std::string_view input, std::span<char> into) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const bool ends_frame = check(ZSTD_decompressStream(state_, &out, &in)) == 0;
    return {in.size - in.pos, out.size - out.pos, ends_frame};
  }

  std::size_t check(std::size_t result) const {
    if (ZSTD_isError(result) == 0) return result;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_getErrorCode(result) == ZSTD_error_dictionary_wrong) fail("needs a dictionary");
    fail(fmt::format("is corrupt ({})", ZSTD_getErrorName(result)));
  }

  ZSTD_DCtx* state_ = nullptr;
};

class Bzip2Decoder final : public Decoder {
 public:
  using Decoder::Decoder;
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&state_); }

 private:
  void begin_member(std::string_view /*header*/) override {
    constexpr std::size_t kBlockBytes = 3'600'000;  // at the highest level
    reserve(kStateBytes + kBlockBytes, 0);
    BZ2_bzDecompressEnd(&state_);
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  Step decode(std::string_view input, std::span<char> into) override {
    state_.next_in = as_bytes<char>(input.data());
    state_.avail_in = input.size();
    state_.next_out = into.data();
    state_.avail_out = into.size();
    const int status = BZ2_bzDecompress(&state_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status != BZ_OK && status != BZ_STREAM_END) fail();
    return {state_.avail_in, state_.avail_out, status == BZ_STREAM_END};
  }

  bz_stream state_{};
};

// liblzma joins the streams of a file itself. Its memory limit starts at one byte, so that it stops
// to ask before each larger dictionary.
class XzDecoder final : public Decoder {
 public:
  using Decoder::Decoder;
  ~XzDecoder() override { lzma_end(&state_); }

 private:
  void begin_member(std::string_view /*header*/) override {
    if (lzma_stream_decoder(&state_, 1, LZMA_CONCATENATED) != LZMA_OK) throw std::bad_alloc();
  }

  Step decode(std::string_view input, std::span<char> into) override {
    if (asks_for_memory_) {
      const std::uint64_t bytes = lzma_memusage(&state_);
      expect_window(bytes);
      lzma_memlimit_set(&state_, bytes);
    }
    state_.next_in = as_bytes<std::uint8_t>(input.data());
    state_.avail_in = input.size();
    state_.next_out = as_bytes<std::uint8_t>(into.data());
    state_.avail_out = into.size();
    const lzma_ret status = lzma_code(&state_, input.empty() ? LZMA_FINISH : LZMA_RUN);
    asks_for_memory_ = status == LZMA_MEMLIMIT_ERROR;
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status == LZMA_BUF_ERROR) fail("is cut short");
    if (status != LZMA_OK && status != LZMA_STREAM_END && !asks_for_memory_) fail();
    return {state_.avail_in, state_.avail_out, status == LZMA_STREAM_END};
  }

  lzma_stream state_{};
  bool asks_for_memory_ = false;
};

}  // namespace

std::unique_ptr<ByteReader> make_decoder(Codec codec, ByteStream in, std::string name,
                                         Context& context) {
  const auto make = [&]<class Kind>() -> std::unique_ptr<ByteReader> {
    return std::make_unique<Kind>(codec, std::move(in), std::move(name), context);
  };
  switch (codec) {
    case Codec::gzip: return make.operator()<GzipDecoder>();
    case Codec::zstd: return make.operator()<ZstdDecoder>();
    case Codec::bzip2: return make.operator()<Bzip2Decoder>();
    default: return make.operator()<XzDecoder>();
  }
}

}  // namespace gpumr
