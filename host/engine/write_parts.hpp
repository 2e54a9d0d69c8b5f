// Formats a shuffle's result on all threads and writes it as part files.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "gpumr/host/backend/ranges.hpp"
#include "gpumr/host/base/context.hpp"
#include "gpumr/host/output/output.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr {

// Writes parts in ascending order, with one open at a time.
class PartSequence {
 public:
  explicit PartSequence(Output& output) : output_(output) {}

  void write(int part, std::string_view bytes);
  void close();

 private:
  Output& output_;
  int part_ = -1;
  std::unique_ptr<PartWriter> writer_;
};

// Appends the lines of some records of one partition, and returns how many lines that makes.
using FormatRecords = std::function<std::uint64_t(RunView records, Buffer<char>& lines)>;

// Adds the lines to the report's `reduce_output_records`. It does not commit.
void write_parts(const Ranges& ranges, PartitionPrefix prefix, const FormatRecords& format,
                 Output& output, Context& context);

}  // namespace gpumr
