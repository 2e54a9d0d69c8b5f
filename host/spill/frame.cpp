#include "gpumr/host/spill/frame.hpp"

#include <lz4.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "gpumr/host/base/wide_copy.hpp"

namespace gpumr {
namespace {

// Dropping shared prefixes does most of the work; a harder search would double the cost of a spill.
constexpr int kAcceleration = 16;
constexpr std::size_t kMostVarintBytes = 10;

struct Header {
  std::uint64_t checksum;  // of all that follows it
  std::uint32_t bytes;     // as stored, with the header
  std::uint32_t coded_bytes;
  std::uint32_t records;
  std::uint32_t key_bytes;
};

GPUMR_INLINE char* put_varint(std::uint64_t number, char* out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

GPUMR_INLINE std::uint64_t take_varint(const char*& in) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(*in++);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

std::uint64_t checksum(const char* frame, std::size_t bytes) {
  return XXH3_64bits(frame + sizeof(Header::checksum), bytes - sizeof(Header::checksum));
}

// As wide_copy, for stretches that overlap only past `bytes`.
GPUMR_INLINE void copy_shared(char* to, const char* from, std::size_t bytes) {
  if (bytes <= 32) [[likely]] {
    const auto low = load<__uint128_t>(from);
    const auto high = load<__uint128_t>(from + 16);
    store(to, low);
    store(to + 16, high);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

void encode_frame(RunView records, Buffer<char>& scratch, Buffer<char>& out) {
  scratch.resize(records.bytes() + records.size * 2 * kMostVarintBytes);
  char* coded = scratch.data();
  Text last;
  for (std::size_t at = 0; at < records.size; ++at) {
    const Text key = records.key(at);
    const std::size_t shared = shared_prefix(std::exchange(last, key), key);
    coded = put_varint(key.size() - shared, put_varint(shared, coded));
    wide_copy(coded, key.data() + shared, key.size() - shared);
    coded += key.size() - shared;
    if (records.value_bytes == sizeof(std::uint64_t)) {
      coded = put_varint(records.value(at), coded);
    } else {
      coded = std::copy_n(records.value_data(at), records.value_bytes, coded);
    }
  }
  const int coded_bytes = static_cast<int>(coded - scratch.data());
  const int bound = LZ4_compressBound(coded_bytes);
  const std::size_t start = out.size();
  char* frame = out.extend(sizeof(Header) + bound);
  const std::size_t bytes =
      sizeof(Header) +
      LZ4_compress_fast(scratch.data(), frame + sizeof(Header), coded_bytes, bound, kAcceleration);
  store(frame, Header{0, static_cast<std::uint32_t>(bytes), static_cast<std::uint32_t>(coded_bytes),
                      static_cast<std::uint32_t>(records.size),
                      static_cast<std::uint32_t>(records.key_bytes())});
  store(frame, checksum(frame, bytes));
  out.resize(start + bytes);
}

bool take_frame(std::string_view& frames, Buffer<char>& scratch, Run& run) {
  if (frames.size() < sizeof(Header)) return false;
  const auto header = load<Header>(frames.data());
  if (header.bytes < sizeof(Header) || header.bytes > frames.size()) return false;
  const std::string_view frame = frames.substr(0, header.bytes);
  frames.remove_prefix(header.bytes);
  if (header.checksum != checksum(frame.data(), frame.size())) return false;
  scratch.resize(header.coded_bytes);
  const int coded_bytes = static_cast<int>(header.coded_bytes);
  if (LZ4_decompress_safe(frame.data() + sizeof(Header), scratch.data(),
                          static_cast<int>(frame.size() - sizeof(Header)),
                          coded_bytes) != coded_bytes) {
    return false;
  }

  if (run.offsets.empty()) run.offsets.push_back(0);
  const std::size_t value_bytes = run.value_bytes;
  std::uint32_t* offset = run.offsets.extend(header.records);
  char* value = run.values.extend(header.records * value_bytes);
  char* key = run.keys.extend(header.key_bytes);
  const char* const keys = run.keys.data();
  const char* last = key;
  const char* coded = scratch.data();
  for (std::uint32_t at = 0; at < header.records; ++at, value += value_bytes) {
    const std::size_t shared = take_varint(coded);
    const std::size_t added = take_varint(coded);
    copy_shared(key, std::exchange(last, key), shared);
    wide_copy(key + shared, coded, added);
    coded += added;
    key += shared + added;
    *offset++ = static_cast<std::uint32_t>(key - keys);
    if (value_bytes == sizeof(std::uint64_t)) {
      store(value, take_varint(coded));
    } else {
      std::memcpy(value, std::exchange(coded, coded + value_bytes), value_bytes);
    }
  }
  return true;
}

}  // namespace gpumr
