#include "gpumr/host/cli/count_commands.hpp"

#include <memory>

#include "gpumr/host/cli/job_options.hpp"
#include "gpumr/host/count/merge.hpp"
#include "gpumr/host/count/word_count.hpp"

namespace gpumr::cli {
namespace {

struct Settings {
  Options options = command_defaults();
  KeyOptions keys;
  ResultOptions results;
};

}  // namespace

OptionGroup key_options(KeyOptions& keys) {
  return {
      "Keys",
      {choice("tokenizer", keys.tokenizer,
              {"whitespace", "space", "line", "unicode", "ik", "jieba"},
              "What a token is: Hadoop's words (default), pieces between single spaces, whole "
              "lines, Unicode words, or Chinese words as IKAnalyzer or jieba cuts them"),
       text("fields", "LIST", keys.fields, "Count these fields of each line, such as 1,5-7"),
       text("delimiter", "CHAR", keys.delimiter, "Split fields at this character, not at blanks"),
       text("json-field", "NAME", keys.json_field,
            "Read JSON Lines and count this string, such as text or meta.url"),
       flag("ignore-case", keys.ignore_case, "Fold the case of each token", 'i'),
       text("stopwords", "FILE", keys.stopwords, "Drop the tokens listed here, one a line"),
       number("min-length", keys.min_length, 0, kMaxKeyBytes, "Drop tokens of fewer characters"),
       number("ngram", keys.ngram, 1, 16, "Count runs of this many tokens within a line"),
       text("dict", "FILE", keys.dict, "Replace the Chinese word list"),
       text("user-dict", "FILE", keys.user_dict, "Add to the Chinese word list"),
       text("quantifiers", "FILE", keys.quantifiers, "Replace ik's quantifiers"),
       flag("no-hmm", keys.no_hmm, "Keep jieba from guessing unknown words"),
       flag("skip-invalid", keys.skip_invalid, "Skip lines of invalid UTF-8 or malformed JSON")}};
}

OptionGroup result_options(ResultOptions& results, Options& options) {
  return {
      "Results",
      {number("top", results.top, 1, kMaxCount,
              "Keep this many of the most frequent keys, in order of count"),
       number("min-count", results.min_count, 0, kMaxCount,
              "Drop keys that are counted less often"),
       choice("sort", results.sort, {"key", "count"},
              "The order within each part (default key, or count with --top)"),
       flag("chart", results.chart, "Draw the --top keys as a bar chart"), reducers_option(options),
       choice("partitioner", results.partitioner, {"hash", "alphabet", "range"},
              "Share keys among the parts by Hadoop's hash (default), by first letter (4 parts), "
              "or in sorted ranges of equal size")}};
}

Command wordcount_command(const GpuSupport* gpu) {
  const auto with = std::make_shared<Settings>();
  return {
      .name = "gpumr wordcount",
      .summary = "Count words, n-grams, lines or fields",
      .arguments = kPathArguments,
      .description = kPathDescription,
      .examples = {{"gpumr wordcount books/ out/", "Hadoop's WordCount, with the same part files"},
                   {"gpumr wordcount novel.txt --tokenizer unicode -i --top 20",
                    "The commonest words, without punctuation or case"},
                   {"gpumr wordcount 'shards/*.jsonl.zst' out/ --json-field text --ngram 3",
                    "Trigrams of a compressed corpus"},
                   {"gpumr wordcount access.log --fields 1 --top 10 --chart",
                    "The busiest clients in a log"}},
      .groups = {path_options(with->options), key_options(with->keys),
                 result_options(with->results, with->options), resource_options(with->options),
                 report_options(with->options)},
      .run = [with, gpu](const Command& command, std::span<const std::string> words) {
        parse_job(command, words, with->options);
        return word_count(with->options, with->keys, with->results, gpu);
      }};
}

Command merge_command(const GpuSupport* gpu) {
  const auto with = std::make_shared<Settings>();
  return {.name = "gpumr merge",
          .summary = "Add up lines of key, tab and count",
          .arguments = kPathArguments,
          .description = kPathDescription,
          .examples = {{"gpumr merge monday/ tuesday/ both/", "Add two results"},
                       {"gpumr merge --overwrite all/ day/ all/", "Keep a running total"}},
          .groups = {path_options(with->options), result_options(with->results, with->options),
                     resource_options(with->options), report_options(with->options)},
          .run = [with, gpu](const Command& command, std::span<const std::string> words) {
            parse_job(command, words, with->options);
            return merge_counts(with->options, with->results, gpu);
          }};
}

}  // namespace gpumr::cli
