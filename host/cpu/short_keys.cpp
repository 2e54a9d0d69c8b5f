#include "gpumr/host/cpu/short_keys.hpp"

namespace gpumr::cpu {

void pack_slots(std::span<const char> slots, std::size_t slot_bytes, std::size_t value_bytes,
                RecordLog& log, PagePool& pool) {
  // Each slot is written and, if it was empty, written over: a branch would be a coin toss.
  constexpr std::size_t kStagedBytes = 1024;
  char staged[kStagedBytes + 256 + kWideCopyBytes];
  std::size_t used = 0;
  for (const char* slot = slots.data(); slot < slots.data() + slots.size(); slot += slot_bytes) {
    const std::size_t tag = static_cast<std::uint8_t>(slot[kShortKeyBytes]);
    const std::size_t size = (tag - 1) & kShortKeyBytes;
    store(staged + used, static_cast<std::uint32_t>(size));
    std::memcpy(staged + used + kSizeBytes, slot, sizeof(ShortKey));
    copy_value(staged + used + kSizeBytes + size, slot + sizeof(ShortKey), value_bytes);
    used += (kSizeBytes + size + value_bytes) * static_cast<std::size_t>(tag != 0);
    if (used >= kStagedBytes) log.append(staged, std::exchange(used, 0), pool);
  }
  if (used > 0) log.append(staged, used, pool);
}

}  // namespace gpumr::cpu
