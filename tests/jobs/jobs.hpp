// Jobs that between them use every part of the public API. Each costs seconds to compile.
#pragma once

#include <array>
#include <cstdint>
#include <gpumr/gpumr.hpp>
#include <iterator>
#include <tuple>

namespace gpumr::testing {

// Lines of "word,number,weight". Sums the weights under a key of three kinds of field.
struct TupleSums {
  using Key = std::tuple<Text, std::int32_t, Text>;
  using Value = std::int64_t;
  static constexpr Sum combine{};

  int wrong_part = 0;  // added to the partition of keys with a negative number

  template <class Emit>
  GPUMR_HD void map(Text line, Emit& emit) const {
    const Text word = take_field(line, ',');
    std::int32_t number = 0;
    Value weight = 0;
    if (!parse(take_field(line, ','), number) || !parse(line, weight)) return emit.fail();
    emit({word, number, word.substr(0, 1)}, weight);
  }
  GPUMR_HD int partition(const Key& key, int partitions) const {
    return std::get<1>(key) < 0 ? wrong_part : partitions - 1;
  }
};

// Every substring of every word, made upper-case in a buffer, with an opaque combine of a struct.
template <std::size_t kBallast>
struct Substrings {
  using Key = Text;
  struct Value {
    std::uint64_t first_offset;
    std::uint32_t times;
    std::array<std::uint8_t, kBallast> ballast;
  };
  static constexpr Records records = Records::words;

  template <class Emit>
  GPUMR_HD void map(Text word, const Position& where, Emit& emit) const {
    char upper[64];
    for (std::size_t begin = 0; begin < word.size(); ++begin) {
      for (std::size_t size = 0; begin + size < word.size() && size < sizeof(upper);) {
        upper[size] = static_cast<char>(word[begin + size] - 'a' + 'A');
        ++size;
        emit(Text(upper, size), {where.offset + begin, 1, {}});
      }
    }
  }
  GPUMR_HD static Value combine(const Value& a, const Value& b) {
    return {a.first_offset < b.first_offset ? a.first_offset : b.first_offset, a.times + b.times};
  }
  void reduce(Key key, auto& values, auto& emit) const {
    for (const Value& value : values) emit(key, value.first_offset, value.times);
  }
};

// Looks each word up in side data, and passes the prices on to `reduce` as they are.
struct Prices {
  enum class Age : std::int8_t { stale = -1, fresh = 1 };
  struct Shelf {
    std::uint8_t row;  // padding follows
    std::uint32_t place;
  };
  using Key = std::int16_t;
  using Value = std::tuple<Shelf, Age, std::uint32_t>;
  static constexpr Records records = Records::words;
  static constexpr std::array counters{"unknown", "groups"};

  TextMap<std::uint32_t> prices;
  SideArray<Key> group_by_length;
  std::size_t most_values = SIZE_MAX;  // with 0, `reduce` only counts them

  template <class Emit>
  GPUMR_HD void map(Text word, Emit& emit) const {
    const std::uint32_t* price = prices.find(word);
    if (price == nullptr) return emit.count("unknown");
    Value value{{}, *price > 2 ? Age::fresh : Age::stale, *price};
    Shelf& shelf = std::get<Shelf>(value);
    memset(&shelf, static_cast<int>(word.end()[0]), sizeof(shelf));
    shelf.row = 7;
    shelf.place = 1;
    emit(group_by_length[word.size()], value);
  }
  void reduce(Key group, const auto& values, auto& emit) const {
    emit.count("groups");
    if (most_values == 0) return emit(group, std::distance(values.begin(), values.end()));
    std::size_t seen = 0;
    for (auto& value : values) {
      if (seen++ == most_values) return;
      emit(group, std::get<2>(value));
    }
  }
};

// Lines of "key,number". With no combine and no reduce, the pairs come out sorted.
struct SortPairs {
  using Key = Text;
  using Value = double;

  template <class Emit>
  GPUMR_HD void map(Text line, Emit& emit) const {
    const Text key = take_field(line, ',');
    std::int32_t quarters = 0;
    if (parse(line, quarters)) emit(key, quarters / 4.0);
  }
};

// Each word of a line that holds '!', last first, with where the line is.
struct Grep {
  using Key = Text;
  using Value = std::tuple<Text, std::uint64_t>;
  static constexpr int reducers = 0;

  template <class Emit>
  GPUMR_HD void map(Text line, const Position& where, Emit& emit) const {
    if (line.find('!') == Text::npos) return;
    for (std::size_t cut = 0; cut != Text::npos; line = line.substr(0, cut)) {
      cut = line.rfind(' ');
      emit(line.substr(cut + 1), {where.file.substr(where.file.rfind('/') + 1), where.offset});
    }
  }
};

}  // namespace gpumr::testing
