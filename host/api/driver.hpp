// The part of running a user's job that does not depend on its type.
#pragma once

#include <cstdint>
#include <functional>

#include "gpumr/host/api/reducer.hpp"
#include "gpumr/host/engine/shuffle.hpp"
#include "gpumr/host/engine/write_parts.hpp"

namespace gpumr::api {

struct Description {
  Program program;
  Records records;
  int shuffle_partitions;
  int parts;
  const char* part_prefix;  // null if the results go to a callback
};

// The number of parts: the options', or else the job's own, which is 0 for a map-only job.
int resolve_parts(const Options& options, int job_reducers);

// Maps and shuffles, then calls `reduce` and commits. The output is null without a `part_prefix`.
Report drive(const Options& options, const Description& job,
             const std::function<void(const Ranges&, Output*, Context&)>& reduce);

// Calls `reduce`, which returns the records that it emitted, with a cursor over all the ranges.
void reduce_in_order(const Ranges& ranges, Context& context,
                     const std::function<std::uint64_t(Cursor&)>& reduce);

// Collects lines, and writes them when there are many or the part changes.
class LineWriter {
 public:
  explicit LineWriter(Output& output) : parts_(output) {}

  Buffer<char>& lines_of(int part) {
    if (part != part_ || lines_.size() >= kFlushBytes) flush();
    part_ = part;
    return lines_;
  }
  void close();

 private:
  static constexpr std::size_t kFlushBytes = 256 * kKiB;
  void flush();

  PartSequence parts_;
  Buffer<char> lines_;
  int part_ = 0;
};

// The command line around `run`. Returns the exit status.
int drive_main(int argc, char** argv, const std::function<Report(const Options&)>& run);

}  // namespace gpumr::api
