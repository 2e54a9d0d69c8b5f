#include "gpumr/host/text/stitcher.hpp"

#include <algorithm>
#include <iterator>
#include <span>

#include "gpumr/host/text/key_plan.hpp"
#include "gpumr/host/text/pass_chain.hpp"

namespace gpumr {
namespace {

using Tokens = std::vector<std::string>;

// Windows double from the first size, since any number of stop words may lie beside a cut.
constexpr std::size_t kFirstWindowBytes = 128;
constexpr std::size_t kLargestWindowBytes = 16 * kKiB;

void append(Tokens& tokens, Tokens more) { std::ranges::move(more, std::back_inserter(tokens)); }

void keep_first(Tokens& tokens, std::size_t count) {
  tokens.resize(std::min(count, tokens.size()));
}

void keep_last(Tokens& tokens, std::size_t count) {
  if (tokens.size() > count) tokens.erase(tokens.begin(), tokens.end() - count);
}

// Tokenizes the two ends of a block again. Text with a fault gives no tokens: mapping the block
// will report it.
class EdgeReader {
 public:
  EdgeReader(const KeyRules& rules, const Block& block)
      : chain_(rules), block_(block), text_(block.text) {}

  // The first tokens of the first line.
  Tokens head(std::size_t count) {
    Tokens tokens;
    for (std::size_t at = 0, window = kFirstWindowBytes; at < text_.size(); grow(window)) {
      const std::size_t cut = chain_.next_cut(text_, at + window, text_.size());
      const char* const line_end = std::find_if(text_.data() + at, text_.data() + cut, is_line_end);
      const std::size_t end = std::min<std::size_t>(cut, line_end + 1 - text_.data());
      append(tokens, tokens_in(at, end));
      reached_last_lf_ = end == text_.size();
      if (tokens.size() >= count || is_line_end(text_[end - 1])) break;
      at = end;
    }
    keep_first(tokens, count);
    return tokens;
  }

  // After head(): whether it read the whole block.
  bool head_is_all() const { return reached_last_lf_; }

  // The last tokens before the LF that ends the block.
  Tokens tail(std::size_t count) {
    Tokens tokens;
    std::size_t end = text_.size();
    for (std::size_t from = end - 1, window = kFirstWindowBytes; tokens.size() < count;
         grow(window)) {
      const std::size_t stop = from - std::min(from, window);
      while (from > stop && !is_line_end(text_[from - 1])) --from;
      const bool starts_line = from == 0 || is_line_end(text_[from - 1]);
      const std::size_t begin = starts_line ? from : cut_between(from, end);
      Tokens earlier = tokens_in(begin, end);
      append(earlier, std::move(tokens));
      tokens = std::move(earlier);
      if (starts_line) break;
      end = begin;
    }
    keep_last(tokens, count);
    return tokens;
  }

 private:
  static void grow(std::size_t& window) { window = std::min(2 * window, kLargestWindowBytes); }

  // The first cut in the window that starts at `from`, or else `end`.
  std::size_t cut_between(std::size_t from, std::size_t end) const {
    const std::size_t limit = std::min(end, from + kLargestWindowBytes);
    const std::size_t cut = chain_.next_cut(text_, from, limit);
    return cut < limit ? cut : end;
  }

  Tokens tokens_in(std::size_t begin, std::size_t end) {
    Tokens tokens;
    chain_.run(block_, text_.substr(begin, end - begin), [&](Text made, const char* /*origin*/) {
      const char* start = made.begin();
      ByteScan::for_each(made, IsLineEnd{}, [&](const char* delimiter) {
        if (*delimiter == kTokenEnd) tokens.emplace_back(start, delimiter);
        start = delimiter + 1;
      });
    });
    return tokens;
  }

  PassChain chain_;
  const Block& block_;
  Text text_;
  bool reached_last_lf_ = false;
};

}  // namespace

Stitcher::Stitcher(const KeyRules& rules) : rules_(rules), overlap_(rules.plan().ngram - 1) {}

void Stitcher::stitch(const Block& block, Mapper& mapper) {
  if (!block.begins_mid_line && !block.ends_mid_line) return;
  std::vector<Edge> edges = edges_of(block);
  Run ngrams;
  {
    const std::scoped_lock lock(mutex_);
    for (Edge& edge : edges) place(std::move(edge), ngrams);
  }
  if (ngrams.size() > 0) mapper.add(ngrams.view());
}

std::vector<Stitcher::Edge> Stitcher::edges_of(const Block& block) const {
  EdgeReader reader(rules_, block);
  const Cut end{block.segments.back().file, block.end_offset};
  std::vector<Edge> edges;
  if (block.begins_mid_line) {
    const Segment& first = block.segments.front();
    Edge& head = edges.emplace_back();
    head.begin = {first.file, first.file_offset};
    head.tokens = reader.head(overlap_);
    if (block.ends_mid_line && head.tokens.size() < overlap_ && reader.head_is_all()) {
      head.end = end;
      return edges;
    }
  }
  if (block.ends_mid_line) edges.push_back({.end = end, .tokens = reader.tail(overlap_)});
  return edges;
}

// Both sides of a cut have fewer than N tokens, so every n-gram of the two together is new.
void Stitcher::place(Edge edge, Run& ngrams) {
  if (std::optional<Edge> left = take_edge(by_end_, edge.begin)) {
    append(left->tokens, std::move(edge.tokens));
    add_ngrams(left->tokens, *edge.begin, ngrams);
    edge = {left->begin, edge.end, std::move(left->tokens)};
  } else if (std::optional<Edge> right = take_edge(by_begin_, edge.end)) {
    append(edge.tokens, std::move(right->tokens));
    add_ngrams(edge.tokens, *edge.end, ngrams);
    edge.end = right->end;
  } else {
    std::size_t bytes = 0;
    for (const std::string& token : edge.tokens) bytes += token.size();
    edge.lease = Lease(rules_.context().memory(), bytes);
    const auto waiting = std::make_shared<Edge>(std::move(edge));
    if (waiting->begin) by_begin_[*waiting->begin] = waiting;
    if (waiting->end) by_end_[*waiting->end] = waiting;
    return;
  }
  if (edge.begin && edge.end && edge.tokens.size() < overlap_)
    return place(std::move(edge), ngrams);
  if (edge.begin) {
    Tokens first = edge.tokens;
    keep_first(first, overlap_);
    place({.begin = edge.begin, .tokens = std::move(first)}, ngrams);
  }
  if (edge.end) {
    keep_last(edge.tokens, overlap_);
    place({.end = edge.end, .tokens = std::move(edge.tokens)}, ngrams);
  }
}

std::optional<Stitcher::Edge> Stitcher::take_edge(const Edges& edges,
                                                  const std::optional<Cut>& cut) {
  const auto found = cut ? edges.find(*cut) : edges.end();
  if (found == edges.end()) return std::nullopt;
  Edge edge = std::move(*found->second);
  if (edge.begin) by_begin_.erase(*edge.begin);
  if (edge.end) by_end_.erase(*edge.end);
  return edge;
}

void Stitcher::add_ngrams(const Tokens& tokens, const Cut& cut, Run& ngrams) const {
  constexpr std::uint64_t kOnce = 1;
  for (std::size_t first = 0; first + overlap_ < tokens.size(); ++first) {
    std::string key = tokens[first];
    for (const std::string& token : std::span(tokens).subspan(first + 1, overlap_)) {
      key.append(1, ' ').append(token);
    }
    if (key.size() > kMaxKeyBytes) {
      throw_fault(Fault::key_too_long, {rules_.file_names()[cut.first], cut.second});
    }
    ngrams.append(key, &kOnce);
  }
}

}  // namespace gpumr
