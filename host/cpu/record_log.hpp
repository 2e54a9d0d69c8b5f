// Records of any length, packed one after another: a 32-bit key size, the key, then the value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "gpumr/host/base/wide_copy.hpp"
#include "gpumr/host/cpu/page_pool.hpp"
#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr::cpu {

// A job's functions, for the code that is compiled only once. Values may be unaligned.
struct JobOps {
  std::size_t value_bytes;
  const void* job;
  void (*combine)(const void* job, char* into, const char* other);
  int (*partition)(const void* job, Text key, int partitions);
  std::string (*describe)(const void* job, Text key);
};

inline constexpr std::size_t kSizeBytes = sizeof(std::uint32_t);

GPUMR_INLINE Text packed_key(const char* record) {
  return {record + kSizeBytes, load<std::uint32_t>(record)};
}
GPUMR_INLINE char* packed_value(char* record) {
  return record + kSizeBytes + load<std::uint32_t>(record);
}
GPUMR_INLINE std::size_t packed_bytes(const char* record, std::size_t value_bytes) {
  return kSizeBytes + load<std::uint32_t>(record) + value_bytes;
}

// Records that lie side by side.
struct Extent {
  char* data = nullptr;
  std::size_t bytes = 0;

  template <class Visit>
  void each_record(std::size_t value_bytes, Visit&& visit) const {
    for (char *record = data, *end = data + bytes; record < end;) {
      const std::size_t size = packed_bytes(record, value_bytes);
      visit(record, size);
      record += size;
    }
  }
};

struct LogPage : Extent {
  std::size_t capacity = 0;  // as taken from the pool
};

class RecordLog {
 public:
  // Room for a record, which stays where it is. kWideCopyBytes after it may be written too.
  char* extend(std::size_t bytes, PagePool& pool) {
    const std::size_t needed = bytes + kWideCopyBytes;
    if (pages_.empty() || pages_.back().capacity - pages_.back().bytes < needed) {
      const std::size_t capacity = std::max(needed, kPageBytes);
      pages_.push_back({{pool.take(capacity), 0}, capacity});
    }
    LogPage& page = pages_.back();
    return page.data + std::exchange(page.bytes, page.bytes + bytes);
  }

  // `record` is padded.
  char* append(const char* record, std::size_t bytes, PagePool& pool) {
    char* copy = extend(bytes, pool);
    wide_copy(copy, record, bytes);
    return copy;
  }

  std::vector<LogPage> take_pages() { return std::exchange(pages_, {}); }

 private:
  std::vector<LogPage> pages_;
};

}  // namespace gpumr::cpu
