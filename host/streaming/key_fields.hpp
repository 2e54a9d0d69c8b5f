// The -k options of KeyFieldBasedComparator and KeyFieldBasedPartitioner.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpumr/kernels/text.hpp"

namespace gpumr::streaming {

// -kF.C,G.D, counted from 1.
struct KeyRange {
  std::size_t first_field = 1;
  std::size_t first_byte = 1;
  std::size_t last_field = 0;  // 0 for the end of the key
  std::size_t last_byte = 0;   // 0 for the end of the field
  bool numeric = false;
  bool reversed = false;
};

struct KeySlice {
  Text text;
  std::uint32_t shortfall = 0;  // how far before its start the range ends
};

struct KeyFields {
  std::vector<KeyRange> ranges;
  std::string separator = "\t";

  // Nothing if the range starts at or after the end of the key.
  std::optional<KeySlice> find(Text key, const KeyRange& range) const;
  // KeyFieldBasedPartitioner's.
  std::uint32_t hash(Text key, std::string& scratch) const;
};

// Adds the words that Hadoop passes over to `ignored`. Throws UsageError with the cause alone.
std::vector<KeyRange> parse_key_ranges(std::string_view options, std::vector<std::string>& ignored);

}  // namespace gpumr::streaming
