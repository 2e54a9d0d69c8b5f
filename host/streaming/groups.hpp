// Reads a shuffle's result as lines, several groups at once. A group is one reducer's or one
// combiner's input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/streaming/record_codec.hpp"

namespace gpumr::streaming {

// Whole lines, which come `times` times over.
struct Stretch {
  std::string_view lines;
  std::uint64_t times = 1;
};

// Reads consecutive groups, in order. What it returns is valid until its next call.
class GroupReader {
 public:
  // `loaders` threads decode the ranges from `first` on; with one, the caller's does.
  GroupReader(const Ranges& ranges, std::size_t first, unsigned loaders,
              const RecordDecoder& decoder, Context& context);

  // Moves to a later group. Returns the first from there on that has a record, or INT_MAX.
  int seek(int group);
  // Use one of these two throughout a group. Both give nothing at its end.
  std::optional<Stretch> next_stretch();
  // Whole lines with the repeats written out, in amounts that suit a system call.
  std::string_view next_lines();
  // The records that this group has given.
  std::uint64_t records() const { return records_; }

 private:
  struct Piece {
    int group;
    std::size_t begin;
    std::size_t end;
    std::uint64_t times;
    std::uint64_t records;
  };
  struct Decoded {
    Buffer<char> text;
    std::vector<Piece> pieces;

    void fill(Run& run, const RecordDecoder& decoder);
    void add_group(int group, RunView records, std::size_t most_bytes,
                   const RecordDecoder& decoder);
  };

  const Piece* peek();

  RangeReader<Decoded> reader_;
  const Decoded* decoded_ = nullptr;
  std::size_t next_piece_ = 0;
  int group_ = 0;
  std::uint64_t records_ = 0;
  Stretch owed_{.times = 0};
  Buffer<char> joined_;
};

class GroupSchedule {
 public:
  // At most `most_workers` groups are read at once; with one, they come in order.
  GroupSchedule(const Ranges& ranges, int groups, const RecordDecoder& decoder,
                unsigned most_workers, Context& context);

  using Visit = std::function<void(int group, bool is_empty, GroupReader&, unsigned worker)>;
  void run(bool visits_empty_groups, const Visit& visit);

 private:
  int first_group(std::size_t share) const;
  std::vector<std::size_t> find_starts() const;

  const Ranges& ranges_;
  int groups_;
  const RecordDecoder& decoder_;
  Context& context_;
  unsigned at_once_;
  unsigned workers_;
  std::size_t shares_;  // runs of consecutive groups, each with a reader of its own
  Lease memory_;
};

}  // namespace gpumr::streaming
