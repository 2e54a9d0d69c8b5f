// The One Billion Row Challenge: from lines such as "Hamburg;-12.3", the minimum, mean and maximum
// of each station. Temperatures are kept in tenths, so that sums are exact in any order.
#include <cmath>
#include <gpumr/gpumr.hpp>
#include <string>

struct Stations {
  using Key = gpumr::Text;
  struct Value {
    std::int32_t min;
    std::int32_t max;
    std::int64_t sum;
    std::int64_t count;
  };

  template <class Emit>
  GPUMR_HD void map(gpumr::Text line, Emit& emit) const {
    // A temperature is D.D or DD.D, with or without a minus. Its shape is as good as random, so it
    // is read from the end with arithmetic in place of branches.
    if (line.size() < 5) return emit.fail();
    const char* point = line.end() - 2;
    const unsigned tenth = point[1] - '0';
    const unsigned ones = point[-1] - '0';
    const unsigned tens = point[-2] - '0';
    const int has_tens = tens <= 9;
    const int negative = point[-2 - has_tens] == '-';
    const std::ptrdiff_t name_bytes = point - line.begin() - 2 - has_tens - negative;
    if (name_bytes < 0 || line[name_bytes] != ';' || *point != '.' || tenth > 9 || ones > 9) {
      return emit.fail();
    }
    const int tenths =
        static_cast<int>(100 * tens * has_tens + 10 * ones + tenth) * (1 - 2 * negative);
    emit(gpumr::Text(line.data(), name_bytes), {tenths, tenths, tenths, 1});
  }

  static constexpr gpumr::ByField<gpumr::Min, gpumr::Max, gpumr::Sum, gpumr::Sum> combine{};

  // After combine, a key has one value.
  void reduce(Key station, auto& values, auto& emit) const {
    for (const Value& all : values) {
      const double mean = static_cast<double>(all.sum) / static_cast<double>(all.count);
      emit(station, degrees(all.min), degrees(static_cast<int>(std::floor(mean + 0.5))),
           degrees(all.max));
    }
  }

  static std::string degrees(int tenths) {
    const int size = std::abs(tenths);
    std::string text = tenths < 0 ? "-" : "";
    text += std::to_string(size / 10) + '.';
    return text + std::to_string(size % 10);
  }
};

int main(int argc, char** argv) { return gpumr::run_main(Stations{}, argc, argv); }
