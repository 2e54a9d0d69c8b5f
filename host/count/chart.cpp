#include "gpumr/host/count/chart.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/kernels/utf8.hpp"

namespace gpumr {
namespace {

constexpr std::array kEighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 40 ? size.ws_col : 80;
}

// Whatever the user's locale, since keys are UTF-8.
std::size_t columns_of(char32_t code) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  const int columns = wcwidth(static_cast<wchar_t>(code));
  uselocale(before);
  return columns < 0 ? 1 : static_cast<std::size_t>(columns);
}

struct Label {
  std::string text;
  std::size_t columns = 0;

  Label(Text key, std::size_t most_columns) {
    const std::string shown = printable(key.view(), 8 * most_columns);
    for (std::size_t at = 0; at < shown.size();) {
      const Utf8Char next = decode_utf8(shown, at);
      const std::size_t kept_for_dots = at + next.bytes < shown.size() ? 1 : 0;
      if (columns + columns_of(next.code) + kept_for_dots > most_columns) {
        text += "…";
        ++columns;
        return;
      }
      text.append(shown, at, next.bytes);
      columns += columns_of(next.code);
      at += next.bytes;
    }
  }
};

}  // namespace

FormatRecords chart_format(const Counts& counts, Context& context) {
  const std::size_t columns = terminal_columns();
  const auto label_of = [columns, lead = counts.lead_bytes()](Text key) {
    return Label(key.substr(lead), columns / 2 - 4);
  };
  std::size_t label_columns = 0;
  std::uint64_t most = 1;
  for (auto reader = read_ranges(*counts.ranges, context); const Run* run = reader.next();) {
    for (std::size_t at = 0; at < run->size(); ++at) {
      label_columns = std::max(label_columns, label_of(run->view().key(at)).columns);
      most = std::max(most, run->view().value(at));
    }
  }
  const std::size_t digits = std::to_string(most).size();
  const std::size_t bar_columns = columns - std::min(columns - 1, label_columns + digits + 4);
  return [=](RunView records, Buffer<char>& lines) -> std::uint64_t {
    for (std::size_t at = 0; at < records.size; ++at) {
      const Label label = label_of(records.key(at));
      std::string row = fmt::format("{}{:{}}  {:>{}} ", label.text, "",
                                    label_columns - label.columns, records.value(at), digits);
      const auto scaled = static_cast<__uint128_t>(records.value(at)) * bar_columns * 8 / most;
      auto eighths = std::max<std::size_t>(scaled, records.value(at) > 0 ? 1 : 0);
      for (; eighths > 8; eighths -= 8) row += kEighths.back();
      lines.append(row + kEighths.at(eighths) + '\n');
    }
    return records.size;
  };
}

}  // namespace gpumr
