#include "gpumr/host/text/key_syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "gpumr/host/base/error.hpp"

namespace gpumr {
namespace {

// The most ranges that may hold one field, since each multiplies the room that a line needs.
constexpr std::size_t kMaxFieldRepeats = 8;

std::vector<std::string_view> pieces_between(char separator, std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

// 0 unless it is a field's number.
std::uint32_t field_number(std::string_view digits) {
  std::int32_t number = 0;
  const char* const end = digits.data() + digits.size();
  return std::from_chars(digits.data(), end, number).ptr == end ? std::max(number, 0) : 0;
}

FieldRange parse_range(std::string_view item) {
  const std::size_t dash = item.find('-');
  const std::uint32_t first = field_number(item.substr(0, dash));
  if (dash == std::string_view::npos) return {first, first};
  if (dash + 1 == item.size()) return {first, FieldRange::kToLineEnd};
  return {dash == 0 ? 1 : first, field_number(item.substr(dash + 1))};
}

std::vector<char> parse_delimiter(std::string_view delimiter) {
  if (delimiter == "\\t") return {'\t'};
  if (!delimiter.empty() &&
      (decode_utf8(delimiter, 0).bytes != delimiter.size() || is_line_end(delimiter[0]))) {
    throw UsageError(fmt::format(
        "--delimiter \"{}\": give one character that is not a line end, or '\\t' for a tab",
        printable(delimiter, 40)));
  }
  return {delimiter.begin(), delimiter.end()};
}

}  // namespace

PickFields parse_fields(std::string_view list, std::string_view delimiter) {
  const auto refuse = [&](std::string_view advice) {
    throw UsageError(fmt::format("--fields \"{}\": {}", printable(list, 200), advice));
  };
  std::vector<FieldRange> ranges;
  for (const std::string_view item : pieces_between(',', list)) {
    const FieldRange range = ranges.emplace_back(parse_range(item));
    if (range.first == 0 || range.last < range.first) {
      refuse("give numbers from 1 and rising ranges, such as 1,5-7");
    }
  }
  PickFields pass;
  for (const FieldRange range : ranges) {
    const auto holds_first = [&](FieldRange other) {
      return other.first <= range.first && range.first <= other.last;
    };
    pass.repeats = std::max<std::size_t>(pass.repeats, std::ranges::count_if(ranges, holds_first));
  }
  if (pass.repeats > kMaxFieldRepeats) {
    refuse(fmt::format("name no field more than {} times", kMaxFieldRepeats));
  }
  pass.ranges = std::move(ranges);
  pass.delimiter = parse_delimiter(delimiter);
  return pass;
}

JsonPath parse_json_path(std::string_view path) {
  std::vector<char> bytes;
  std::vector<std::uint32_t> bounds{0};
  const std::vector<std::string_view> names = pieces_between('.', path);
  for (const std::string_view& name : names) {
    bytes.insert(bytes.end(), name.begin(), name.end());
    if (name.ends_with('\\') && &name != &names.back()) {
      bytes.back() = '.';
    } else if (bytes.size() > bounds.back()) {
      bounds.push_back(bytes.size());
    } else {
      throw UsageError(fmt::format(
          "--json-field \"{}\": give a name, or names joined by dots, such as text or meta.url",
          printable(path, 200)));
    }
  }
  return {std::move(bytes), std::move(bounds)};
}

}  // namespace gpumr
