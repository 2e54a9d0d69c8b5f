#include "gpumr/host/text/key_plan.hpp"

#include <fmt/core.h>

#include <optional>
#include <string>

#include "gpumr/host/input/file_source.hpp"
#include "gpumr/host/text/chinese/segmenters.hpp"
#include "gpumr/host/text/key_syntax.hpp"
#include "gpumr/host/text/stop_list.hpp"
#include "gpumr/host/text/unicode_tables.hpp"

namespace gpumr {
namespace {

bool is_chinese(Tokenizer tokenizer) {
  return tokenizer == Tokenizer::ik || tokenizer == Tokenizer::jieba;
}

bool segments(Tokenizer tokenizer) {
  return tokenizer == Tokenizer::unicode || is_chinese(tokenizer);
}

// The picked fields are one key, unless a tokenizer is named to split them.
Tokenizer tokenizer_of(const KeyOptions& options) {
  if (options.tokenizer != Tokenizer::unnamed) return options.tokenizer;
  return options.fields.empty() ? Tokenizer::whitespace : Tokenizer::line;
}

void check(const KeyOptions& options) {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw UsageError(message);
  };
  const Tokenizer tokenizer = tokenizer_of(options);
  require(options.ngram >= 1 && options.ngram <= kMaxNgram,
          fmt::format("--ngram must be from 1 to {}", kMaxNgram));
  require(options.ngram == 1 || tokenizer != Tokenizer::line,
          "--ngram finds nothing where a line is one key, as with --tokenizer line or --fields; "
          "name a tokenizer that splits it, such as --tokenizer whitespace");
  require(options.min_length >= 0, "--min-length cannot be negative");
  require(options.delimiter.empty() || !options.fields.empty(), "--delimiter needs --fields");
  require(options.dict.empty() || is_chinese(tokenizer), "--dict needs --tokenizer ik or jieba");
  require(options.user_dict.empty() || is_chinese(tokenizer),
          "--user-dict needs --tokenizer ik or jieba");
  require(options.quantifiers.empty() || tokenizer == Tokenizer::ik,
          "--quantifiers needs --tokenizer ik");
  require(!options.no_hmm || tokenizer == Tokenizer::jieba, "--no-hmm needs --tokenizer jieba");
}

WordLists read_word_lists(const KeyOptions& options, Context& context) {
  const auto read = [&](const std::string& path) -> std::optional<WordList> {
    if (path.empty()) return std::nullopt;
    return WordList{path, read_whole_file(path, context)};
  };
  return {read(options.dict), read(options.user_dict), read(options.quantifiers)};
}

TextSet read_stop_list(const KeyOptions& options, Context& context) {
  if (options.stopwords.empty()) return {};
  const std::string text = read_whole_file(options.stopwords, context);
  const char* const end = text.data() + text.size();
  const char* const invalid = ByteScan::find_invalid_utf8(text.data(), end);
  // Such a word could match no token that has been checked or converted.
  if (invalid != end && (segments(options.tokenizer) || !options.json_field.empty() ||
                         !context.options().encoding.empty())) {
    throw Error(fmt::format("{}: byte {} is not UTF-8; save the list as UTF-8",
                            printable(options.stopwords), invalid - text.data()));
  }
  return make_stop_list(text, {.fold = options.ignore_case,
                               .lower_ascii = options.tokenizer == Tokenizer::ik,
                               .trim = tokenizer_of(options) != Tokenizer::line});
}

void add_line_passes(const KeyOptions& options, std::vector<Pass>& passes) {
  if (!options.json_field.empty()) {
    passes.emplace_back(JsonField{{}, parse_json_path(options.json_field), options.skip_invalid});
  } else if (segments(options.tokenizer) && (options.skip_invalid || !options.fields.empty())) {
    passes.emplace_back(ValidLines{{}, {}, options.skip_invalid});
  }
  if (!options.fields.empty()) passes.emplace_back(parse_fields(options.fields, options.delimiter));
}

// A later pass than the first gets whole lines, or else what the first has made.
template <class Segmenter>
Split add_segmenter(Segmenter segmenter, decltype(CutRule::is_cut) is_cut, KeyPlan& plan) {
  const bool first = plan.passes.empty();
  if (first) plan.cut_rule = {.is_cut = is_cut, .record_name = "run of text with no word boundary"};
  plan.passes.emplace_back(Segmenting<Segmenter>{std::move(segmenter), first});
  return kSplitSegments;
}

bool is_unicode_cut(Text text, std::size_t at) {
  static const UnicodeWords words{unicode_tables()};
  return words.is_cut(text, at);
}

// Returns how the text that the passes so far make falls into tokens.
Split add_tokenizer(const KeyOptions& options, Context& context, KeyPlan& plan) {
  switch (tokenizer_of(options)) {
    case Tokenizer::unnamed:
    case Tokenizer::whitespace:
      if (plan.passes.empty()) plan.cut_rule = kCutAtWords;
      plan.records = Records::words;
      return kSplitAtWhitespace;
    case Tokenizer::line: plan.records = Records::lines; return kSplitAtLines;
    case Tokenizer::space: return kSplitAtSpaces;
    case Tokenizer::unicode:
      return add_segmenter(UnicodeWords{unicode_tables()}, is_unicode_cut, plan);
    case Tokenizer::ik:
      return add_segmenter(load_ik(read_word_lists(options, context)), IkSegmenter::is_cut, plan);
    case Tokenizer::jieba: break;
  }
  return add_segmenter(load_jieba(read_word_lists(options, context), !options.no_hmm),
                       JiebaSegmenter::is_cut, plan);
}

// Fitted to whole runs on 64 MB of English, and on 40 MB of Chinese for its segmenters.
double cost_of(const JsonField& /*pass*/) { return 0.25; }
double cost_of(const ValidLines& /*pass*/) { return 0.1; }
double cost_of(const PickFields& /*pass*/) { return 0.25; }
double cost_of(const Segmenting<UnicodeWords>& /*pass*/) { return 0.3; }
double cost_of(const Segmenting<IkSegmenter>& /*pass*/) { return 2.4; }
double cost_of(const Segmenting<JiebaSegmenter>& /*pass*/) { return 2.4; }
double cost_of(const FoldCase& /*pass*/) { return 0.1; }
double cost_of(const KeepTokens& pass) { return pass.filters() ? 0.9 : 0.5; }
constexpr double kNgramCountingCost = 1.8;
constexpr double kFieldCountingCost = 0.15;

}  // namespace

double relative_cost(const KeyPlan& plan) {
  double counting = plan.ngram > 1 ? kNgramCountingCost : 1;
  double rewriting = 0;
  for (const Pass& pass : plan.passes) {
    rewriting += std::visit([](const auto& one) { return cost_of(one); }, pass);
    if (std::holds_alternative<PickFields>(pass) && plan.records == Records::lines) {
      counting = kFieldCountingCost;
    }
  }
  return counting + rewriting;
}

KeyPlan make_key_plan(const KeyOptions& options, Context& context) {
  check(options);
  KeyPlan plan{.ngram = options.ngram};
  add_line_passes(options, plan.passes);
  const TokenPass tokens{{}, add_tokenizer(options, context, plan)};
  plan.cut_rule.prefer_line_ends = options.ngram > 1;
  if (options.ignore_case) plan.passes.emplace_back(FoldCase{tokens, unicode_tables()});

  // Only an empty token is shorter than one character.
  const int min_length =
      options.min_length > 1 || tokens.split.keeps_empty ? options.min_length : 0;
  KeepTokens keep{tokens, read_stop_list(options, context), static_cast<std::size_t>(min_length)};
  const bool scanner_will_do = plan.records != Records::none && options.ngram == 1;
  if (keep.filters() || !(scanner_will_do || segments(options.tokenizer))) {
    plan.passes.emplace_back(std::move(keep));
    plan.records = Records::none;
  }
  return plan;
}

}  // namespace gpumr
