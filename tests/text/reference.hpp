// The keys as the manual defines them, in the plainest way, with ICU and nlohmann-json.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpumr/tests/text/count_keys.hpp"

namespace gpumr::testing {

// ICU's own rules differ from the default for Chinese, Japanese, Korean, Thai, `:` and `@`.
std::vector<std::string> icu_words(const std::string& line);
std::string icu_fold(const std::string& token);
// The offset of the first sequence that is not UTF-8, or the size.
std::size_t icu_valid_bytes(const std::string& text);

struct JsonVerdict {
  bool valid = false;
  std::optional<std::string> text;

  // The text with its last line ended, or nothing.
  std::string lines() const { return !text ? "" : text->ends_with('\n') ? *text : *text + '\n'; }
};
// nlohmann-json refuses lone surrogates and numbers too large for a double.
JsonVerdict reference_json_field(const std::string& line, const std::string& path);

// Invalid lines are skipped. It knows neither Chinese tokenizer, and only single fields.
KeyCounts reference_counts(const std::vector<std::string>& files, const KeyJob& job);

}  // namespace gpumr::testing
