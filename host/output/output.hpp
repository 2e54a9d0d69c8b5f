// Where a job's lines go: a folder of part files that appears whole or not at all, or a stream.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gpumr/host/base/context.hpp"

namespace gpumr {

class PartWriter {
 public:
  virtual ~PartWriter() = default;

  virtual void write(std::string_view bytes) = 0;
  // The last call, unless the job has failed.
  virtual void close() = 0;
};

// Destroyed without commit(), it removes all that it made.
class Output {
 public:
  virtual ~Output() = default;

  // Each part is opened at most once. Where takes_parts_at_once(), threads may write different
  // parts together; otherwise parts must be written one after another, in order.
  virtual std::unique_ptr<PartWriter> open_part(int part) = 0;
  virtual bool takes_parts_at_once() const = 0;
  // Makes empty files for the parts below `parts` that were never opened, adds _SUCCESS, syncs and
  // renames. With `parts` 0, the folder holds only the parts that were opened.
  virtual void commit(int parts) = 0;
};

// Opens `context.options().output`. Throws at once if it exists and may not be replaced.
// `part_prefix` is "part-r-", "part-m-" or "part-".
std::unique_ptr<Output> open_output(std::string part_prefix, Context& context);

}  // namespace gpumr
