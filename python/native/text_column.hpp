// Texts in one of Arrow's layouts, read where they lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "gpumr/host/base/buffer.hpp"
#include "gpumr/kernels/byte_job.hpp"

// Arrow's C data interface, which its specification has each project declare for itself.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

namespace gpumr::python {

// Offsets count through all the texts of a job, with one more byte after each row.
class TextColumn {
 public:
  struct Rows {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t bytes = 0;  // what they add to the offset; they need no more room than this
  };

  virtual ~TextColumn() = default;

  virtual std::size_t size() const = 0;
  // Nothing for a null.
  virtual std::optional<Text> text(std::size_t row) const = 0;
  // The rows from `begin` that fit in `room_bytes`, which may be none.
  virtual Rows fit(std::size_t begin, std::size_t room_bytes) const = 0;
  // Writes the texts, each ending in LF, and the segments that place them after `offset`.
  virtual Text copy(Rows rows, std::uint64_t offset, char* out,
                    std::vector<Segment>& segments) const = 0;
};

// Takes over `array`, and releases it on whichever thread lets go last. Null, with `array` left as
// it was, unless it holds strings or binary, plain, large, as views or in a dictionary.
std::shared_ptr<const TextColumn> import_column(const ArrowSchema& schema, ArrowArray& array);

// Gathers texts that come one at a time.
class ColumnBuilder {
 public:
  ColumnBuilder() { offsets_.push_back(0); }

  void add(Text text) {
    bytes_.append(text);
    offsets_.push_back(static_cast<std::int64_t>(bytes_.size()));
  }
  std::size_t held_bytes() const { return bytes_.size() + offsets_.size() * sizeof(std::int64_t); }
  std::shared_ptr<const TextColumn> finish() &&;

 private:
  Buffer<std::int64_t> offsets_;
  Buffer<> bytes_{0};
};

}  // namespace gpumr::python
