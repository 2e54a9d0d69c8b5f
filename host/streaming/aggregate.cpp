#include "gpumr/host/streaming/aggregate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "gpumr/host/base/names.hpp"
#include "gpumr/host/streaming/java.hpp"

namespace gpumr::streaming {
namespace {

enum class AggregateType : std::uint8_t {
  long_sum,
  long_max,
  long_min,
  double_sum,
  string_max,
  string_min,
  unique_count,
  histogram,
};
constexpr std::array kAggregateNames{"LongValueSum",   "LongValueMax",   "LongValueMin",
                                     "DoubleValueSum", "StringValueMax", "StringValueMin",
                                     "UniqValueCount", "ValueHistogram"};

// Java's sums wrap.
void add_wrapping(std::int64_t& sum, std::int64_t number, std::uint64_t times) {
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) +
                                  static_cast<std::uint64_t>(number) * times);
}

// One at a time, since a product would round differently.
void add_repeatedly(double& sum, double number, std::uint64_t times) {
  for (; times > 0; --times) sum += number;
}

// Values ascend, and each starts with its item, so an item is complete once one does not. Only how
// many items have each total is kept after that.
class Histogram {
 public:
  void add(std::string_view value, std::string_view item, std::int64_t count, std::uint64_t times) {
    close_unless([&](const std::string& open) { return value.starts_with(open); });
    auto open = open_.find(item);
    if (open == open_.end()) open = open_.emplace(item, 0).first;
    add_wrapping(open->second, count, times);
  }

  std::string finish() {
    close_unless([](const std::string& /*open*/) { return false; });
    std::uint64_t items = 0;
    std::int64_t sum = 0;
    for (const auto& [total, times] : totals_) {
      items += times;
      add_wrapping(sum, total, times);
    }
    const double mean = static_cast<double>(sum) / static_cast<double>(items);
    double squares = 0;
    std::int64_t median = 0;
    std::uint64_t before = 0;
    for (const auto& [total, times] : totals_) {
      if (before <= items / 2) median = total;
      before += times;
      const double distance = static_cast<double>(total) - mean;
      add_repeatedly(squares, distance * distance, times);
    }
    const auto totals = std::exchange(totals_, {});
    return fmt::format("{}\t{}\t{}\t{}\t{}\t{}", items, totals.begin()->first, median,
                       totals.rbegin()->first, java::format_double(mean),
                       java::format_double(std::sqrt(squares / static_cast<double>(items))));
  }

 private:
  // Open items are starts of one another, so the last is the longest.
  template <class StaysOpen>
  void close_unless(StaysOpen stays_open) {
    while (!open_.empty() && !stays_open(open_.rbegin()->first)) {
      ++totals_[open_.rbegin()->second];
      open_.erase(std::prev(open_.end()));
    }
  }

  std::map<std::string, std::int64_t, std::less<>> open_;
  std::map<std::int64_t, std::uint64_t> totals_;
};

// Takes records in order.
class Aggregator {
 public:
  explicit Aggregator(PartLines& part) : part_(part) {}

  void add(std::string_view key, std::string_view value, std::uint64_t times) {
    const bool first = key_.empty() || key != key_;
    if (first) start(key);
    switch (type_) {
      case AggregateType::long_sum: return add_wrapping(number_, to_long(value), times);
      case AggregateType::long_max:
        number_ = std::max(first ? INT64_MIN : number_, to_long(value));
        return;
      case AggregateType::long_min:
        number_ = std::min(first ? INT64_MAX : number_, to_long(value));
        return;
      case AggregateType::double_sum: return add_repeatedly(real_, to_double(value), times);
      case AggregateType::string_max:
        if (first || java::string_less(text_, value)) text_ = value;
        return;
      case AggregateType::string_min:
        if (first || java::string_less(value, text_)) text_ = value;
        return;
      case AggregateType::unique_count:
        if (first || value != text_) ++number_;
        text_ = value;
        return;
      case AggregateType::histogram: {
        const std::size_t tab = value.rfind('\t');
        const std::int64_t count = tab == value.npos ? 1 : to_long(value.substr(tab + 1));
        return histogram_.add(value, value.substr(0, tab), count, times);
      }
    }
  }

  void finish_key() {
    if (!key_.empty()) part_.add_record(Text(key_).substr(key_.find(':') + 1), result());
  }

 private:
  void start(std::string_view key) {
    finish_key();
    key_ = key;
    number_ = 0;
    real_ = 0;
    const std::size_t colon = key.find(':');
    const auto* name = std::ranges::find_if(kAggregateNames, [&](std::string_view known) {
      return known.size() == colon && same_letters(known, key.substr(0, colon));
    });
    if (name == kAggregateNames.end()) {
      std::string names;
      for (const char* known : kAggregateNames) names += fmt::format(" {}:", known);
      refuse("does not start with one of" + names);
    }
    type_ = static_cast<AggregateType>(name - kAggregateNames.begin());
  }

  std::string result() {
    switch (type_) {
      case AggregateType::double_sum: return java::format_double(real_);
      case AggregateType::string_max:
      case AggregateType::string_min: return text_;
      case AggregateType::histogram: return histogram_.finish();
      default: return std::to_string(number_);
    }
  }

  std::int64_t to_long(std::string_view text) const {
    if (const auto number = java::parse_long(text)) return *number;
    refuse(fmt::format("has the value \"{}\", which is not a 64-bit integer", printable(text, 80)));
  }

  double to_double(std::string_view text) const {
    if (const auto number = java::parse_double(text)) return *number;
    refuse(fmt::format("has the value \"{}\", which is not a number", printable(text, 80)));
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(fmt::format("-reducer aggregate: the key \"{}\" {}", printable(key_, 200), why));
  }

  PartLines& part_;
  std::string key_;  // empty before the first, since a valid one has a type
  AggregateType type_ = AggregateType::long_sum;
  std::int64_t number_ = 0;
  double real_ = 0;
  std::string text_;
  Histogram histogram_;
};

}  // namespace

void aggregate(GroupReader& reader, PartLines& part) {
  Aggregator aggregator(part);
  while (const std::optional<Stretch> stretch = reader.next_stretch()) {
    std::string_view rest = stretch->lines;
    const auto take = [&rest] {
      const std::string_view taken = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(taken.size() + 1);
      return taken;
    };
    while (!rest.empty()) {
      const std::string_view key = take();
      aggregator.add(key, take(), stretch->times);
    }
  }
  aggregator.finish_key();
}

}  // namespace gpumr::streaming
