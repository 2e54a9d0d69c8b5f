// Records as the shuffle's keys, whose byte order is the order that reducers want:
//
//   group  [sort fields  CR]  key  00  value
//
// The shuffle counts equal records. The group is a PartitionPrefix. No record holds an LF, so each
// byte below LF can be raised by one, which keeps the order and frees 00 without escapes. Nor does
// one hold a CR, so the last CR ends the sort fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/base/memory_budget.hpp"
#include "gpumr/host/base/wide_copy.hpp"
#include "gpumr/host/streaming/key_fields.hpp"
#include "gpumr/host/streaming/lines.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr::streaming {

enum class PartitionBy : std::uint8_t {
  text,        // HashPartitioner
  offset,      // HashPartitioner, where the keys are the lines' offsets
  key_fields,  // KeyFieldBasedPartitioner
};

struct ShuffleRules {
  PartitionBy partition_by = PartitionBy::text;
  KeyFields partitioner;
  KeyFields comparator;  // with no ranges, keys sort as bytes
};

// A record's group is `first` plus its partition among `count`.
struct GroupChoice {
  int first = 0;
  int count = 1;
};

// Adds lines to a shuffle. One thread's.
class RecordEncoder {
 public:
  RecordEncoder(const LineFormat& format, const ShuffleRules& rules, int groups, Mapper& mapper,
                const MemoryBudget& budget);

  // `source` names the input in a message.
  void add(Text lines, GroupChoice choice, std::string_view source);

 private:
  void encode(const Spans& lines, GroupChoice choice, std::string_view source);
  std::uint32_t hash(Text key);
  char* write_sort_fields(Text key, char* out) const;

  const LineFormat& format_;
  const ShuffleRules& rules_;
  PartitionPrefix prefix_;
  Mapper& mapper_;
  const MemoryBudget& budget_;
  LineFinder finder_;
  Buffer<char> raised_;
  Buffer<char> keys_;
  Buffer<std::uint32_t> offsets_;
  std::vector<std::uint64_t> ones_;
  std::string scratch_;
};

// Turns shuffled records back into lines of key, separator and value.
class RecordDecoder {
 public:
  RecordDecoder(const ShuffleRules& rules, int groups, std::string separator);

  int group(Text record) const { return prefix_.read(record); }
  // Comes first, after which group() no longer works on these records.
  void prepare(std::span<char> records) const;
  // Appends a prepared record, with its LF.
  void append(Text record, Buffer<char>& lines) const;

 private:
  void append_slowly(Text record, Buffer<char>& lines) const;

  PartitionPrefix prefix_;
  bool has_sort_fields_;
  std::string separator_;
  char stand_in_;  // what prepare() leaves between key and value
  bool is_plain_;  // then a prepared record is its line
};

GPUMR_INLINE void RecordDecoder::append(Text record, Buffer<char>& lines) const {
  record = prefix_.strip(record);
  if (!is_plain_) return append_slowly(record, lines);
  char* line = lines.extend(record.size() + 1);
  wide_copy(line, record.data(), record.size());
  line[record.size()] = '\n';
}

}  // namespace gpumr::streaming
