// The pass that turns JSON Lines into the lines of one string field.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpumr/kernels/side_array.hpp"
#include "gpumr/kernels/text/json_syntax.hpp"
#include "gpumr/kernels/text/pass.hpp"

namespace gpumr {

inline constexpr std::size_t kJsonLevelsPerWord = 64;

// The open arrays and objects, a bit each. Only those beyond the innermost 64 go to memory.
template <class Scan>
class JsonNesting {
 public:
  GPUMR_HD explicit JsonNesting(void* scratch) : outer_(static_cast<std::uint64_t*>(scratch)) {}

  GPUMR_HD std::size_t depth() const { return depth_; }
  GPUMR_HD bool in_object() const { return (inner_ & 1) != 0; }
  GPUMR_HD char closer() const { return in_object() ? '}' : ']'; }
  GPUMR_HD void open(bool object) {
    if (at_word_end()) {
      Scan::sync();
      *outer_++ = inner_;
    }
    inner_ = inner_ << 1 | static_cast<std::uint64_t>(object);
    ++depth_;
  }
  GPUMR_HD void close() {
    --depth_;
    inner_ = at_word_end() ? *--outer_ : inner_ >> 1;
  }

 private:
  GPUMR_HD bool at_word_end() const { return depth_ != 0 && depth_ % kJsonLevelsPerWord == 0; }

  std::uint64_t* outer_;
  std::uint64_t inner_ = 0;
  std::size_t depth_ = 0;
};

// The names that lead to a field, outermost first: name `i` is `bytes[bounds[i] .. bounds[i + 1])`.
struct JsonPath {
  SideArray<char> bytes;
  SideArray<std::uint32_t> bounds;

  GPUMR_HD std::size_t size() const { return bounds.size() - 1; }
  GPUMR_HD GPUMR_INLINE bool has_name(std::size_t level, const char* name, const char* end) const {
    if (end - name != bounds[level + 1] - bounds[level]) return false;
    for (const char* wanted = bytes.data() + bounds[level]; name < end; ++name, ++wanted) {
      if (*name != *wanted) return false;
    }
    return true;
  }
};

// Checks one record, without recursion, and unescapes its field. Of equal names the last counts.
template <class Scan>
class JsonRecordReader {
 public:
  enum class Field : std::uint8_t { absent, text, other_type };

  GPUMR_HD JsonRecordReader(const JsonPath& path, const char* end, void* scratch, char* out)
      : path_(path), end_(end), nesting_(scratch), out_(out), text_end_(out) {}

  // Returns the record's line end, or null unless the line is one object.
  GPUMR_HD GPUMR_INLINE const char* read(const char* at) {
    if (*at != '{') return nullptr;
    for (bool on_path = true;;) {
      const std::size_t depth = nesting_.depth();
      at = read_value(at, on_path);
      if (at == nullptr) return nullptr;
      at = json::skip_blanks(at);
      if (nesting_.depth() == depth || *at == nesting_.closer()) {
        at = close_values(at);
        if (nesting_.depth() == 0) return is_line_end(*at) ? at : nullptr;
        if (*at != ',') return nullptr;
        at = json::skip_blanks(at + 1);
      }
      on_path = false;
      if (nesting_.in_object()) at = read_name(at, on_path);
      if (at == nullptr) return nullptr;
    }
  }

  GPUMR_HD Field field() const { return field_; }
  GPUMR_HD char* text_end() const { return text_end_; }

 private:
  // Reads a scalar, or the bracket that opens an array or an object.
  GPUMR_HD GPUMR_INLINE const char* read_value(const char* at, bool on_path) {
    const bool is_field = on_path && nesting_.depth() == path_.size();
    if (on_path) {
      field_ = is_field && *at != 'n' ? Field::other_type : Field::absent;
      text_end_ = out_;
    }
    if (*at == '"') {
      if (!is_field) return json::read_string<Scan, false, kWordStride>(at, end_, text_end_);
      field_ = Field::text;
      return json::read_string<Scan, true, kLineStride>(at, end_, text_end_);
    }
    if (*at != '{' && *at != '[') return json::skip_bare_value(at);
    nesting_.open(*at == '{');
    if (on_path && !is_field && *at == '{') path_depth_ = nesting_.depth();
    return at + 1;
  }

  GPUMR_HD GPUMR_INLINE const char* close_values(const char* at) {
    while (nesting_.depth() > 0 && *at == nesting_.closer()) {
      nesting_.close();
      at = json::skip_blanks(at + 1);
    }
    if (path_depth_ > nesting_.depth()) path_depth_ = nesting_.depth();
    return at;
  }

  // Reads up to the member's value. The name is unescaped behind the text, where there is room
  // since output never outgrows the input read.
  GPUMR_HD GPUMR_INLINE const char* read_name(const char* at, bool& on_path) {
    if (*at != '"') return nullptr;
    char* name_end = text_end_;
    at = json::read_string<Scan, true, kWordStride>(at, end_, name_end);
    if (at == nullptr) return nullptr;
    on_path =
        path_depth_ == nesting_.depth() && path_.has_name(path_depth_ - 1, text_end_, name_end);
    at = json::skip_blanks(at);
    return *at == ':' ? json::skip_blanks(at + 1) : nullptr;
  }

  const JsonPath& path_;
  const char* end_;
  JsonNesting<Scan> nesting_;
  std::size_t path_depth_ = 0;  // how many of the open values are objects on the way to the field
  char* out_;
  char* text_end_;
  Field field_ = Field::absent;
};

struct JsonField : LinePass {
  JsonPath path;
  bool skip_invalid = false;

  GPUMR_HD std::size_t output_per_byte() const { return 1; }
  GPUMR_HD static std::size_t scratch_bytes(std::size_t text_bytes) {
    return text_bytes / kJsonLevelsPerWord * sizeof(std::uint64_t);
  }

  template <class Scan>
  GPUMR_HD char* run(Text text, void* scratch, char* out, Tally& tally) const {
    using Field = typename JsonRecordReader<Scan>::Field;
    const char* const end = text.end();
    const char* not_utf8 = Scan::find_invalid_utf8(text.begin(), end);
    for (const char* line = text.begin(); line < end;) {
      const char* const first = json::skip_to_record(line);
      if (is_line_end(*first)) {
        line = first + 1;
        continue;
      }
      JsonRecordReader<Scan> record(path, end, scratch, out);
      const char* line_end = record.read(first);
      const bool well_formed = line_end != nullptr;
      if (!well_formed) line_end = Scan::find(first, end, IsLineEnd{});
      if (!well_formed || record.field() == Field::other_type || not_utf8 < line_end) {
        if (!skip_invalid) {
          if (not_utf8 < line_end) {
            tally.fail(Fault::invalid_utf8, not_utf8);
          } else {
            tally.fail(well_formed ? Fault::json_field_type : fault_of(first, line_end), line);
          }
          break;
        }
        tally.count(LineKind::invalid);
        if (not_utf8 < line_end) not_utf8 = Scan::find_invalid_utf8(line_end, end);
      } else if (record.field() == Field::text) {
        tally.count(LineKind::with_json_field);
        Scan::sync();
        out = end_last_line(out, record.text_end());
      } else {
        tally.count(LineKind::without_json_field);
      }
      line = line_end + 1;
    }
    return out;
  }

 private:
  // A file that is one array, or an object over many lines, starts with such a line. Skipping its
  // lines would lose most of it, so it gets other advice.
  GPUMR_HD static Fault fault_of(const char* first, const char* line_end) {
    const bool opens_document =
        *first == '[' || (*first == '{' && json::skip_blanks(first + 1) == line_end);
    return opens_document ? Fault::not_json_lines : Fault::malformed_json;
  }

  // An empty string is one empty line, and a final newline starts no other.
  GPUMR_HD static char* end_last_line(const char* text, char* end) {
    if (end == text || end[-1] != '\n') *end++ = '\n';
    return end;
  }
};

}  // namespace gpumr
