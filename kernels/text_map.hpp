// Read-only lookup tables with text keys, built on the host and usable in `map` on any backend.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "gpumr/kernels/bytes.hpp"
#include "gpumr/kernels/hash.hpp"
#include "gpumr/kernels/side_array.hpp"
#include "gpumr/kernels/text.hpp"

namespace gpumr {

class TextSet {
 public:
  TextSet() = default;
  TextSet(std::initializer_list<std::string_view> texts) : TextSet(std::vector(texts)) {}
  // From any container of strings.
  template <class Texts>
    requires requires(const Texts& texts) { Text(*texts.begin()); }
  explicit TextSet(const Texts& texts) {
    // A sparse table refuses most texts at the first slot, and a small one can afford to be
    // sparser.
    const std::size_t count = texts.size();
    std::vector<Slot> slots(std::bit_ceil(4 * count + std::min<std::size_t>(12 * count, 1024) + 1));
    std::vector<char> bytes;
    std::size_t index = 0;
    for (const auto& element : texts) {
      const Text text(element);
      Slot& slot = slots[place<false>(slots.data(), slots.size(), bytes.data(), text)];
      if (slot.number == 0) {
        slot = {head_of<false>(text), bytes.size(), static_cast<std::uint32_t>(text.size())};
        bytes.insert(bytes.end(), text.begin(), text.end());
      }
      slot.number = static_cast<std::uint32_t>(++index);
      longest_ = std::max(longest_, text.size());
    }
    slots_ = std::move(slots);
    bytes_ = std::move(bytes);
  }

  GPUMR_HD bool empty() const { return slots_.size() <= 1; }

  // The place of the text's last occurrence in the container, or Text::npos. `kPadded` promises
  // that 8 bytes past the text can be read, which spares a CPU some branches.
  template <bool kPadded = false>
  GPUMR_HD GPUMR_INLINE std::size_t index_of(Text text) const {
    if (text.size() > longest_ || empty()) return Text::npos;
    const Slot& slot = slots_[place<kPadded>(slots_.data(), slots_.size(), bytes_.data(), text)];
    return std::size_t{slot.number} - 1;
  }
  template <bool kPadded = false>
  GPUMR_HD GPUMR_INLINE bool contains(Text text) const {
    return index_of<kPadded>(text) != Text::npos;
  }

 private:
  struct Slot {
    std::uint64_t head = 0;
    std::uint64_t offset = 0;
    std::uint32_t size = 0;
    std::uint32_t number = 0;  // the index plus one; 0 if the slot is free
  };

  // The first 8 bytes, filled up with zeros.
  template <bool kPadded>
  GPUMR_HD GPUMR_INLINE static std::uint64_t head_of(Text text) {
    const std::size_t size = text.size() < 8 ? text.size() : 8;
    if (size == 0) return 0;
    if (kPadded) return load<std::uint64_t>(text.data()) & ~std::uint64_t{0} >> 8 * (8 - size);
    if (size >= 4) {
      return load<std::uint32_t>(text.data()) |
             std::uint64_t{load<std::uint32_t>(text.data() + size - 4)} << 8 * (size - 4);
    }
    return text.byte(0) | text.byte(size / 2) << 8 * (size / 2) |
           text.byte(size - 1) << 8 * (size - 1);
  }

  // The slot that holds `text`, or the free one where it belongs.
  template <bool kPadded>
  GPUMR_HD GPUMR_INLINE static std::size_t place(const Slot* slots, std::size_t count,
                                                 const char* bytes, Text text) {
    const std::uint64_t head = head_of<kPadded>(text);
    std::uint64_t hash = mix(head, text.size());
    for (std::size_t at = 8; at < text.size(); at += 8) {
      hash = mix(hash, head_of<kPadded>(text.substr(at)));
    }
    for (;; ++hash) {
      const Slot& slot = slots[hash & (count - 1)];
      if (slot.number == 0 || (slot.head == head && slot.size == text.size() &&
                               (slot.size <= 8 || Text(bytes + slot.offset, slot.size) == text))) {
        return hash & (count - 1);
      }
    }
  }

  SideArray<Slot> slots_;
  SideArray<char> bytes_;
  std::size_t longest_ = 0;
};

template <class Value>
class TextMap {
 public:
  TextMap() = default;
  TextMap(std::initializer_list<std::pair<std::string_view, Value>> pairs)
      : TextMap(std::vector(pairs)) {}
  // From any container of pairs. The last value of a key wins.
  template <class Pairs>
    requires requires(const Pairs& pairs) { Text(pairs.begin()->first); }
  explicit TextMap(const Pairs& pairs) {
    std::vector<Text> keys;
    std::vector<Entry> values;
    for (const auto& [key, value] : pairs) {
      keys.emplace_back(key);
      values.push_back({value});
    }
    keys_ = TextSet(keys);
    values_ = std::move(values);
  }

  // Null if the key is not there.
  GPUMR_HD const Value* find(Text key) const {
    const std::size_t index = keys_.index_of(key);
    return index == Text::npos ? nullptr : &values_[index].value;
  }

 private:
  struct Entry {
    Value value;  // a vector of bare bools would be bits
  };

  TextSet keys_;
  SideArray<Entry> values_;
};

}  // namespace gpumr
