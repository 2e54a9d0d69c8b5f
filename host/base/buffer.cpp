#include "gpumr/host/base/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace gpumr {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kMappedBytes = ~std::size_t{0};  // the sanitizer sees only the heap
#else
constexpr std::size_t kMappedBytes = 128 * kKiB;
#endif
constexpr std::size_t kHugePageBytes = 2 * kMiB;

void* checked(void* data, std::size_t bytes) {
  if (data == nullptr || data == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= std::max(kMappedBytes, kHugePageBytes)) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

}  // namespace

void* resize_allocation(void* data, std::size_t old_bytes, std::size_t new_bytes) {
  const bool was_mapped = old_bytes >= kMappedBytes;
  if (was_mapped && new_bytes >= kMappedBytes) {
    return checked(mremap(data, old_bytes, new_bytes, MREMAP_MAYMOVE), new_bytes);
  }
  void* resized = nullptr;
  if (new_bytes >= kMappedBytes) {
    resized = mmap(nullptr, new_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  } else if (new_bytes > 0) {
    resized = std::malloc(new_bytes);
  }
  if (new_bytes > 0) {
    checked(resized, new_bytes);
    if (old_bytes > 0) std::memcpy(resized, data, std::min(old_bytes, new_bytes));
  }
  if (was_mapped) {
    munmap(data, old_bytes);
  } else {
    std::free(data);
  }
  return resized;
}

}  // namespace gpumr
