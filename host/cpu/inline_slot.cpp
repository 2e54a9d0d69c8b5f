#include "gpumr/host/cpu/inline_slot.hpp"

namespace gpumr::cpu {

template <class Key>
void pack_slots(std::span<const char> slots, std::size_t stride, std::size_t value_bytes,
                RecordLog& log, PagePool& pool) {
  // Each slot is written and, if it was empty, written over: a branch would be a coin toss.
  constexpr std::size_t kStagedBytes = 1024;
  char staged[kStagedBytes + kSizeBytes + sizeof(Key) + kMostInlineValueBytes + kWideCopyBytes];
  std::size_t used = 0;
  for (const char* slot = slots.data(); slot < slots.data() + slots.size(); slot += stride) {
    __builtin_prefetch(slot + 1024);
    const auto key = load<Key>(slot);
    const std::size_t size = key.write(staged + used + kSizeBytes);
    store(staged + used, static_cast<std::uint32_t>(size));
    copy_value(staged + used + kSizeBytes + size, slot + sizeof(Key), value_bytes);
    used += (kSizeBytes + size + value_bytes) * static_cast<std::size_t>(!is_empty(key));
    if (used >= kStagedBytes) log.append(staged, std::exchange(used, 0), pool);
  }
  if (used > 0) log.append(staged, used, pool);
}

template void pack_slots<ShortKey>(std::span<const char>, std::size_t, std::size_t, RecordLog&,
                                   PagePool&);
template void pack_slots<MediumKey>(std::span<const char>, std::size_t, std::size_t, RecordLog&,
                                    PagePool&);

}  // namespace gpumr::cpu
