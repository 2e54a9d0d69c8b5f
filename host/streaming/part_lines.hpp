// Writes a part file as TextOutputFormat does: key, separator, value and LF, whatever is empty.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "gpumr/host/output/output.hpp"
#include "gpumr/host/streaming/lines.hpp"

namespace gpumr::streaming {

// The file is made when there is a record for it.
class PartLines {
 public:
  PartLines(Output& output, int part, const std::string& separator)
      : output_(output), part_(part), separator_(separator) {}

  void add_record(Text key, Text value);
  // What a command printed; see TakeLines.
  void add_lines(Text lines, const LineFormat& format);
  // Lines that have the right form already, which are not counted.
  void add_finished(std::string_view lines);
  // The last call, unless the job has failed. Returns how many records were counted.
  std::uint64_t close();

 private:
  void append(const Spans& lines, const LineFormat& format);
  void flush();

  Output& output_;
  int part_;
  const std::string& separator_;
  std::unique_ptr<PartWriter> writer_;
  LineFinder finder_;
  Buffer<char> text_;
  std::uint64_t records_ = 0;
};

}  // namespace gpumr::streaming
