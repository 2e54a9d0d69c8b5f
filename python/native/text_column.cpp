#include "text_column.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <string_view>

#include "gpumr/kernels/bytes.hpp"

namespace gpumr::python {
namespace {

template <class T>
const T* buffer(const ArrowArray& array, std::size_t index) {
  return static_cast<const T*>(array.buffers[index]);
}

class Validity {
 public:
  Validity() = default;
  explicit Validity(const ArrowArray& array)
      : bits_(array.null_count == 0 ? nullptr : buffer<std::uint8_t>(array, 0)),
        first_(array.offset) {}

  bool is_null(std::size_t row) const {
    return bits_ != nullptr && (bits_[(first_ + row) / 8] >> (first_ + row) % 8 & 1) == 0;
  }

 private:
  const std::uint8_t* bits_ = nullptr;
  std::size_t first_ = 0;
};

// The layouts. Each gives the text of a row, or nothing for a null. bytes_after(row, end) is how
// much is known to lie between the row's start and that of the row `end`.

template <class Offset>
struct Packed {
  Validity validity;
  const Offset* offsets;
  const char* bytes;

  static Packed of(const ArrowArray& array) {
    return {Validity(array), buffer<Offset>(array, 1) + array.offset, buffer<char>(array, 2)};
  }
  std::optional<Text> operator()(std::size_t row) const {
    if (validity.is_null(row)) return std::nullopt;
    return Text(bytes + offsets[row], offsets[row + 1] - offsets[row]);
  }
  std::size_t bytes_after(std::size_t row, std::size_t end) const {
    return offsets[end] - offsets[row];
  }
  // Null rows may hide bytes.
  std::size_t bytes_between(std::size_t begin, std::size_t end) const {
    return offsets[end] - offsets[begin] + (end - begin);
  }
};

struct Views {
  static constexpr std::size_t kViewBytes = 16;
  static constexpr std::size_t kInlineBytes = 12;

  Validity validity;
  const char* views;
  const void* const* data;

  static Views of(const ArrowArray& array) {
    return {Validity(array), buffer<char>(array, 1) + array.offset * kViewBytes, array.buffers + 2};
  }
  std::optional<Text> operator()(std::size_t row) const {
    if (validity.is_null(row)) return std::nullopt;
    const char* view = views + row * kViewBytes;
    const auto size = load<std::uint32_t>(view);
    if (size <= kInlineBytes) return Text(view + 4, size);
    const auto* bytes = static_cast<const char*>(data[load<std::uint32_t>(view + 8)]);
    return Text(bytes + load<std::uint32_t>(view + 12), size);
  }
  static std::size_t bytes_after(std::size_t /*row*/, std::size_t /*end*/) { return 0; }
};

struct Dictionary {
  Validity validity;
  const char* indices;
  std::size_t index_bytes;
  std::shared_ptr<const TextColumn> values;

  // An index is never negative, so its signedness does not matter.
  std::size_t index(std::size_t row) const {
    const char* at = indices + row * index_bytes;
    switch (index_bytes) {
      case 1: return load<std::uint8_t>(at);
      case 2: return load<std::uint16_t>(at);
      case 4: return load<std::uint32_t>(at);
      default: return load<std::uint64_t>(at);
    }
  }
  std::optional<Text> operator()(std::size_t row) const {
    return validity.is_null(row) ? std::nullopt : values->text(index(row));
  }
  static std::size_t bytes_after(std::size_t /*row*/, std::size_t /*end*/) { return 0; }
};

// Lines vary in length, so copying this much of each saves a mispredicted branch on most.
constexpr std::size_t kLineBytes = 128;

bool ends_in_line_feed(Text text) {
  static constexpr char kNone = 0;
  return *(text.empty() ? &kNone : text.end() - 1) == '\n';
}

template <class Layout>
class Column final : public TextColumn {
 public:
  Column(Layout layout, std::size_t size, std::shared_ptr<void> owner)
      : layout_(std::move(layout)), size_(size), owner_(std::move(owner)) {}

  std::size_t size() const override { return size_; }
  std::optional<Text> text(std::size_t row) const override { return layout_(row); }

  Rows fit(std::size_t begin, std::size_t room_bytes) const override {
    if constexpr (kPacked) {
      const auto ends = std::views::iota(begin + 1, size_ + 1);
      const auto past = std::ranges::partition_point(
          ends, [&](std::size_t end) { return layout_.bytes_between(begin, end) <= room_bytes; });
      const std::size_t end = *past - 1;
      return {begin, end, layout_.bytes_between(begin, end)};
    } else {
      Rows rows{begin, begin};
      for (; rows.end < size_; ++rows.end) {
        const std::size_t bytes = layout_(rows.end).value_or(Text()).size() + 1;
        if (rows.bytes + bytes > room_bytes) break;
        rows.bytes += bytes;
      }
      return rows;
    }
  }

  Text copy(Rows rows, std::uint64_t offset, char* const out,
            std::vector<Segment>& segments) const override {
    char* next = out;
    bool in_step = false;           // whether the last segment also places the next text
    const Layout layout = layout_;  // a copy, which the stores cannot alias
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      const std::optional<Text> text = layout(row);
      if (text && !in_step) segments.push_back({offset, static_cast<std::uint32_t>(next - out)});
      in_step = text && !ends_in_line_feed(*text);
      if (text && text->size() <= kLineBytes && layout.bytes_after(row, rows.end) >= kLineBytes) {
        // In pieces, since GCC would copy the whole with `rep movs`, which is slow to start.
#pragma GCC unroll 8
        for (std::size_t at = 0; at < kLineBytes; at += 16)
          std::memcpy(next + at, text->data() + at, 16);
      } else if (text) {
        std::ranges::copy(*text, next);
      }
      next += text ? text->size() : 0;
      if (in_step) *next++ = '\n';
      offset += (text ? text->size() : 0) + 1;
    }
    return {out, static_cast<std::size_t>(next - out)};
  }

 private:
  static constexpr bool kPacked = requires(Layout layout) { layout.offsets; };

  Layout layout_;
  std::size_t size_;
  std::shared_ptr<void> owner_;
};

template <class Layout>
std::shared_ptr<const TextColumn> make_column(Layout layout, std::size_t size,
                                              std::shared_ptr<void> owner) {
  return std::make_shared<Column<Layout>>(std::move(layout), size, std::move(owner));
}

std::shared_ptr<const TextColumn> view_column(const ArrowSchema& schema, const ArrowArray& array,
                                              const std::shared_ptr<void>& owner) {
  const std::string_view format = schema.format;
  const auto size = static_cast<std::size_t>(array.length);
  if (schema.dictionary != nullptr) {
    auto values = view_column(*schema.dictionary, *array.dictionary, nullptr);
    if (!values) return nullptr;
    const std::size_t width = 1 << std::string_view("csil").find(ascii_lower(format[0]));
    return make_column(Dictionary{Validity(array), buffer<char>(array, 1) + array.offset * width,
                                  width, std::move(values)},
                       size, owner);
  }
  if (format == "u" || format == "z")
    return make_column(Packed<std::int32_t>::of(array), size, owner);
  if (format == "U" || format == "Z")
    return make_column(Packed<std::int64_t>::of(array), size, owner);
  if (format == "vu" || format == "vz") return make_column(Views::of(array), size, owner);
  return nullptr;
}

}  // namespace

std::shared_ptr<const TextColumn> import_column(const ArrowSchema& schema, ArrowArray& array) {
  const std::shared_ptr<ArrowArray> owner(new ArrowArray{}, [](ArrowArray* moved) {
    if (moved->release != nullptr) moved->release(moved);
    delete moved;
  });
  auto column = view_column(schema, array, owner);
  if (column) *owner = std::exchange(array, {});
  return column;
}

std::shared_ptr<const TextColumn> ColumnBuilder::finish() && {
  const auto owner = std::make_shared<ColumnBuilder>(std::move(*this));
  return make_column(Packed<std::int64_t>{{}, owner->offsets_.data(), owner->bytes_.data()},
                     owner->offsets_.size() - 1, owner);
}

}  // namespace gpumr::python
