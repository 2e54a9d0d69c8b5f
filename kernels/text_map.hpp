// Read-only lookup tables with text keys, built on the host and usable in `map` on any backend.
#pragma once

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
    std::vector<Slot> slots(std::bit_ceil(4 * texts.size() + 1));
    std::vector<char> bytes;
    std::size_t index = 0;
    for (const auto& element : texts) {
      const Text text(element);
      Slot& slot = slots[place(slots.data(), slots.size(), bytes.data(), text)];
      if (slot.number == 0) {
        slot = {head_of(text), bytes.size(), static_cast<std::uint32_t>(text.size())};
        bytes.insert(bytes.end(), text.begin(), text.end());
      }
      slot.number = static_cast<std::uint32_t>(++index);
    }
    slots_ = std::move(slots);
    bytes_ = std::move(bytes);
  }

  // The place of the text's last occurrence in the container, or Text::npos.
  GPUMR_HD GPUMR_INLINE std::size_t index_of(Text text) const {
    if (slots_.empty()) return Text::npos;
    return std::size_t{slots_[place(slots_.data(), slots_.size(), bytes_.data(), text)].number} - 1;
  }
  GPUMR_HD GPUMR_INLINE bool contains(Text text) const { return index_of(text) != Text::npos; }

 private:
  struct Slot {
    std::uint64_t head = 0;
    std::uint64_t offset = 0;
    std::uint32_t size = 0;
    std::uint32_t number = 0;  // the index plus one; 0 if the slot is free
  };

  // With its size, this tells a text of up to 8 bytes from every other. It reads only the text.
  GPUMR_HD GPUMR_INLINE static std::uint64_t head_of(Text text) {
    const std::size_t size = text.size() < 8 ? text.size() : 8;
    if (size >= 4) {
      return std::uint64_t{load<std::uint32_t>(text.data())} << 32 |
             load<std::uint32_t>(text.data() + size - 4);
    }
    return size == 0 ? 0 : text.byte(0) << 16 | text.byte(size / 2) << 8 | text.byte(size - 1);
  }

  // The slot that holds `text`, or the free one where it belongs.
  GPUMR_HD GPUMR_INLINE static std::size_t place(const Slot* slots, std::size_t count,
                                                 const char* bytes, Text text) {
    const std::uint64_t head = head_of(text);
    std::uint64_t hash = mix(head, text.size());
    for (std::size_t at = 8; at < text.size(); at += 8) hash = mix(hash, head_of(text.substr(at)));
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
