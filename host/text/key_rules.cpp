#include "gpumr/host/text/key_rules.hpp"

namespace gpumr {

KeyRules::KeyRules(const KeyOptions& options, Context& /*context*/) : options_(options) {}
KeyRules::~KeyRules() = default;

bool KeyRules::plain_words() const {
  return options_.tokenizer == Tokenizer::whitespace && options_.fields.empty() &&
         options_.stopwords.empty() && options_.json_field.empty() && !options_.ignore_case &&
         options_.ngram == 1 && options_.min_length <= 1;
}

CutRule KeyRules::cut_rule() const { return kCutAtWords; }
void KeyRules::start(const FileNames& /*names*/) {}
std::unique_ptr<RecordFinder> KeyRules::make_finder() const {
  throw UsageError("only --tokenizer whitespace is built");
}
void KeyRules::stitch(const Block& /*block*/, Mapper& /*mapper*/) const {}
void KeyRules::finish() const {}

}  // namespace gpumr
