// The steps from a block to its keys, which both backends follow.
#pragma once

#include <variant>
#include <vector>

#include "gpumr/host/base/context.hpp"
#include "gpumr/host/input/cut_rule.hpp"
#include "gpumr/host/text/key_options.hpp"
#include "gpumr/kernels/text/chinese/ik.hpp"
#include "gpumr/kernels/text/chinese/jieba.hpp"
#include "gpumr/kernels/text/fields.hpp"
#include "gpumr/kernels/text/fold_case.hpp"
#include "gpumr/kernels/text/json_field.hpp"
#include "gpumr/kernels/text/keep_tokens.hpp"
#include "gpumr/kernels/text/segmenting.hpp"
#include "gpumr/kernels/text/unicode_words.hpp"
#include "gpumr/kernels/text/valid_lines.hpp"

namespace gpumr {

// In the order in which they apply.
using Pass =
    std::variant<JsonField, ValidLines, PickFields, Segmenting<UnicodeWords>,
                 Segmenting<IkSegmenter>, Segmenting<JiebaSegmenter>, FoldCase, KeepTokens>;

struct KeyPlan {
  // Only the first can report a fault, so a fault always points into the block.
  std::vector<Pass> passes;
  // The keys are the words or the lines of what the passes make. With `none`, the passes make
  // token text, and the keys are its n-grams.
  Records records = Records::none;
  int ngram = 1;
  CutRule cut_rule;
};

// Roughly how long a core takes to count by this plan, where Hadoop's words take 1.
double relative_cost(const KeyPlan& plan);

// Loads the word lists. Throws UsageError for options that make no sense together.
KeyPlan make_key_plan(const KeyOptions& options, Context& context);

}  // namespace gpumr
