#include "gpumr/tests/text/random_jobs.hpp"

namespace gpumr::testing {

KeyJob random_key_job(std::mt19937& random) {
  const auto one_in = [&](unsigned chances) { return random() % chances == 0; };
  KeyJob job{.block_bytes = std::size_t{1} << random() % 18};
  KeyOptions& options = job.options;
  if (!one_in(5)) options.tokenizer = static_cast<Tokenizer>(random() % 4);
  if (one_in(4)) options.fields = one_in(2) ? "2" : "3,1,3";
  if (!options.fields.empty() && one_in(2)) options.delimiter = ",";
  if (one_in(4)) options.json_field = "t";
  options.skip_invalid = !options.json_field.empty() || one_in(4);
  options.ignore_case = one_in(2);
  options.min_length = one_in(3) ? random() % 4 : 0;
  if (one_in(3)) job.stopwords = "a\nSS\nlongerthanaword\n";
  const bool one_key = options.tokenizer == Tokenizer::line ||
                       (options.tokenizer == Tokenizer::unnamed && !options.fields.empty());
  if (!one_key && one_in(2)) options.ngram = one_in(8) ? kMaxNgram : 2 + random() % 3;
  return job;
}

std::string random_input(std::mt19937& random, const KeyOptions& options, int most_parts) {
  std::vector<std::string> parts = {"a", "A",  "ß", "ΐ", "7", "longerthanaword", " ", " ",
                                    " ", "  ", ",", ",", ".", "\u0301"};
  // Lines and tokens that are longer than any scan's step.
  if (random() % 4 == 0) parts.insert(parts.end(), {repeated("Wé", 90), std::string(70, ' ')});
  if (options.skip_invalid || options.tokenizer != Tokenizer::unicode) parts.emplace_back("\xC3");
  if (options.json_field.empty()) {
    parts.insert(parts.end(), {"\t", "\f", std::string(1, '\0')});
    if (random() % 3 != 0) parts.insert(parts.end(), {"\n", "\r"});
    return random_text(random, parts, most_parts);
  }
  parts.insert(parts.end(), {"\\n", "\\r", "\"}\n{\"t\":\"", "\"}\r\n{\"t\":\"", "\"}\r{\"u\":\""});
  return random_text(random, parts, most_parts).insert(0, "{\"t\":\"\"}\n{\"t\":\"") + "\"}";
}

}  // namespace gpumr::testing
