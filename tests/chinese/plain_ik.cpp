#include "gpumr/tests/chinese/plain_ik.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "gpumr/kernels/utf8.hpp"

namespace gpumr::testing {
namespace {

using String = std::u32string;
using Words = std::set<String>;

enum class Type : std::uint8_t { kOther, kNumber, kNumerals, kUnit };

struct Span {
  int start;
  int end;
  Type type;

  bool operator<(const Span& other) const {
    return std::pair(start, -end) < std::pair(other.start, -other.end);
  }
};
using Spans = std::vector<Span>;

bool in_ranges(char32_t c, std::u32string_view bounds) {
  for (std::size_t at = 0; at < bounds.size(); at += 2) {
    if (c >= bounds[at] && c <= bounds[at + 1]) return true;
  }
  return false;
}
bool one_of(char32_t c, std::u32string_view set) { return set.find(c) != set.npos; }
bool han(char32_t c) { return in_ranges(c, U"\u3400\u4DBF\u4E00\u9FFF\uF900\uFAFF"); }
bool cjk(char32_t c) {
  return han(c) ||
         in_ranges(c, U"\u1100\u11FF\u3040\u30FF\u3130\u318F\u31F0\u31FF\uAC00\uD7AF\uFF00\uFFEF");
}

String decoded(Text text) {
  String result;
  for (std::size_t at = 0; at < text.size(); at += decode_utf8(text, at).bytes)
    result += decode_utf8(text, at).code;
  return result;
}

Words word_set(std::string_view list) {
  Words words;
  String word;
  for (const char32_t c : decoded(list)) {
    if (c == '\n') words.insert(std::exchange(word, {}));
    if (c != '\n') word += in_ranges(c, U"AZ") ? c + 32 : c;
  }
  return words;
}

struct Run {
  Type type;
  int start = -1;
  int end = -1;

  void step(std::set<Span>& found, int at, bool last, bool opens, bool extends, bool waits) {
    if (start < 0 && opens) start = at;
    if (start < 0) return;
    if (opens || extends) end = at + 1;
    if (last || !(opens || extends || waits)) found.insert({std::exchange(start, -1), end, type});
  }
};

std::set<Span> candidates(const String& piece, const Words& words, const Words& units) {
  std::set<Span> found;
  Run letters{Type::kOther}, number{Type::kNumber}, mixed{Type::kOther}, numerals{Type::kNumerals};
  std::vector<int> unit_starts;
  for (int at = 0, size = piece.size(); at < size; ++at) {
    const char32_t c = piece[at];
    const bool last = at + 1 == size;
    const bool letter = in_ranges(c, U"azAZ"), digit = in_ranges(c, U"09");
    const bool numeral =
        one_of(c, U"一二两三四五六七八九十零壹贰叁肆伍陆柒捌玖拾百千万亿佰仟萬億兆卅廿");
    letters.step(found, at, last, letter, false, false);
    number.step(found, at, last, digit, false, one_of(c, U",."));
    mixed.step(found, at, last, letter || digit, one_of(c, U"#&+-.@_"), false);
    numerals.step(found, at, last, numeral, false, false);

    const bool after_amount =
        !found.empty() && found.rbegin()->end == at &&
        (found.rbegin()->type == Type::kNumber || found.rbegin()->type == Type::kNumerals);
    if ((numeral && !last) || !unit_starts.empty() || after_amount) unit_starts.push_back(at);
    if (!han(c)) unit_starts.clear();
    std::erase_if(unit_starts, [&](int start) {
      const String text = piece.substr(start, at + 1 - start);
      if (units.contains(text)) found.insert({start, at + 1, Type::kUnit});
      const auto longer = units.upper_bound(text);
      return longer == units.end() || !longer->starts_with(text);
    });
    for (int start = at; start >= 0 && (cjk(piece[start]) || in_ranges(piece[start], U"azAZ09"));
         --start) {
      if (words.contains(piece.substr(start, at + 1 - start)))
        found.insert({start, at + 1, Type::kOther});
    }
  }
  return found;
}

auto score(const Spans& path) {
  int covered = 0, weighted = 0, rank = 0;
  unsigned product = 1;
  for (const Span& span : path) {
    covered += span.end - span.start;
    product *= span.end - span.start;
    weighted += ++rank * (span.end - span.start);
  }
  return std::tuple(covered, -rank, path.back().end - path.front().start, path.back().end,
                    static_cast<int>(product), weighted);
}

Spans arbitrate(const Spans& cluster) {
  Spans path;
  const auto overlaps = [&](const Span& span) {
    return !path.empty() && span.start < path.back().end && path.front().start < span.end;
  };
  const auto extend = [&](std::size_t from) {
    std::vector<std::size_t> refused;
    for (; from < cluster.size(); ++from) {
      if (overlaps(cluster[from])) {
        refused.push_back(from);
      } else {
        path.insert(std::upper_bound(path.begin(), path.end(), cluster[from]), cluster[from]);
      }
    }
    return refused;
  };
  std::vector<std::size_t> refused = extend(0);
  Spans best = path;
  for (; !refused.empty(); refused.pop_back()) {
    while (overlaps(cluster[refused.back()])) path.pop_back();
    extend(refused.back());
    if (score(path) > score(best)) best = path;
  }
  return best;
}

std::string cut_piece(const String& piece, const Words& words, const Words& units) {
  const std::set<Span> found = candidates(piece, words, units);
  Spans tokens;
  int done = 0;
  const auto add_uncovered = [&](int end) {
    for (; done < end; ++done) {
      if (cjk(piece[done])) tokens.push_back({done, done + 1, Type::kOther});
    }
  };
  for (auto next = found.begin(); next != found.end();) {
    Spans cluster;
    for (int end = next->end; next != found.end() && next->start < end; ++next) {
      end = std::max(end, next->end);
      cluster.push_back(*next);
    }
    for (const Span& span : arbitrate(cluster)) {
      add_uncovered(span.start);
      tokens.push_back(span);
      done = span.end;
    }
  }
  add_uncovered(piece.size());

  std::string out;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    Span token = tokens[at];
    for (const auto& [type, follower] : {std::pair(Type::kNumber, Type::kNumerals),
                                         {Type::kNumber, Type::kUnit},
                                         {Type::kNumerals, Type::kUnit}}) {
      if (at + 1 < tokens.size() && token.type == type && tokens[at + 1].type == follower &&
          tokens[at + 1].start == token.end)
        token = {token.start, tokens[++at].end, follower};
    }
    for (int index = token.start; index < token.end; ++index) {
      char bytes[4];
      out.append(bytes, encode_utf8(piece[index], bytes));
    }
    out += ' ';
  }
  return out;
}

}  // namespace

PlainIk::PlainIk(std::string_view words, std::string_view units)
    : words_(word_set(words)), units_(word_set(units)) {}

std::string PlainIk::cut(std::string_view text) const {
  std::string out;
  String piece;
  for (const char32_t c : decoded(text) + U' ') {
    if (c != ' ' && c != '\n') {
      piece += in_ranges(c, U"\uFF01\uFF5E") ? c - 0xFEE0 : in_ranges(c, U"AZ") ? c + 32 : c;
      continue;
    }
    out += cut_piece(std::exchange(piece, {}), words_, units_);
    if (c == '\n') out += '\n';
  }
  return out;
}

}  // namespace gpumr::testing
