#include "gpumr/host/streaming/key_fields.hpp"

#include <fmt/core.h>

#include <charconv>

#include "gpumr/host/base/error.hpp"
#include "gpumr/host/streaming/java.hpp"
#include "gpumr/host/streaming/lines.hpp"
#include "gpumr/host/streaming/words.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr::streaming {
namespace {

// Each may repeat the longest key, and a shuffled record must stay under 1 GiB.
constexpr std::size_t kMostKeyRanges = 32;

struct FieldPlace {
  std::size_t begin = 0;
  std::size_t size = 0;
};

// Hadoop resumes its search one byte after the start of a separator, but adds the separator's whole
// length to the position. With a longer separator its places drift, and so must these.
std::optional<FieldPlace> find_field(Text key, std::string_view separator, std::size_t number) {
  std::size_t begin = 0;
  for (std::size_t from = 0;; --number) {
    const std::size_t end = find_separator(key.view(), separator, from);
    if (number <= 1) return FieldPlace{begin, end - from};
    if (end == key.size()) return std::nullopt;
    begin += end - from + separator.size();
    from = end + 1;
  }
}

class RangeParser {
 public:
  explicit RangeParser(std::string_view text) : text_(text), rest_(text) {}

  KeyRange parse() {
    read_position(range_.first_field, range_.first_byte);
    if (take(',')) read_position(range_.last_field, range_.last_byte);
    if (!rest_.empty() || range_.first_byte == 0) refuse();
    return range_;
  }

 private:
  void read_position(std::size_t& field, std::size_t& byte) {
    field = read_number();
    if (take('.')) byte = read_number();
    for (;;) {
      if (take('n')) {
        range_.numeric = true;
      } else if (take('r')) {
        range_.reversed = true;
      } else {
        return;
      }
    }
  }

  std::size_t read_number() {
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (error != std::errc()) refuse();
    rest_ = {end, rest_.end()};
    return number;
  }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void refuse() const {
    throw UsageError(fmt::format(
        "\"-k{}\" is not of the form -kF[.C][,G[.D]][n][r], counted from 1", printable(text_)));
  }

  std::string_view text_;
  std::string_view rest_;
  KeyRange range_;
};

}  // namespace

std::optional<KeySlice> KeyFields::find(Text key, const KeyRange& range) const {
  const auto first = find_field(key, separator, range.first_field);
  if (!first || first->begin + range.first_byte > key.size()) return std::nullopt;
  const std::size_t begin = first->begin + range.first_byte - 1;
  if (range.last_field == 0) return KeySlice{key.substr(begin)};
  const auto last =
      range.last_field == range.first_field ? first : find_field(key, separator, range.last_field);
  if (!last) return KeySlice{key.substr(begin)};
  const std::size_t end = last->begin + (range.last_byte == 0 ? last->size : range.last_byte);
  if (end < begin) return KeySlice{key.substr(begin, 0), static_cast<std::uint32_t>(begin - end)};
  return KeySlice{key.substr(begin, end - begin)};
}

std::uint32_t KeyFields::hash(Text key, std::string& scratch) const {
  key = java::as_string(key, scratch);
  if (ranges.empty()) return java::string_hash(key);
  std::uint32_t hash = 0;
  for (const KeyRange& range : ranges)
    hash = hadoop_hash(find(key, range).value_or(KeySlice()).text, hash);
  return hash;
}

std::vector<KeyRange> parse_key_ranges(std::string_view options,
                                       std::vector<std::string>& ignored) {
  std::vector<KeyRange> ranges;
  KeyRange whole;
  const std::vector<std::string> words = split_at(options, " \t\n\r\f");
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "-n" || *word == "-r" || *word == "-nr") {
      whole.numeric |= word->starts_with("-n");
      whole.reversed |= word->ends_with('r');
    } else if (*word == "-k" && word + 1 != words.end()) {
      ranges.push_back(RangeParser(*++word).parse());
    } else if (word->starts_with("-k")) {
      ranges.push_back(RangeParser(word->substr(2)).parse());
    } else {
      ignored.push_back(*word);
    }
  }
  if (ranges.size() > kMostKeyRanges) {
    throw UsageError(fmt::format("there are more than the limit of {} -k options", kMostKeyRanges));
  }
  for (KeyRange& range : ranges) {
    if (range.numeric || range.reversed) continue;
    range.numeric = whole.numeric;
    range.reversed = whole.reversed;
  }
  if (ranges.empty() && !options.empty()) ranges.push_back(whole);
  return ranges;
}

}  // namespace gpumr::streaming
