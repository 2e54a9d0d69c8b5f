#include "gpumr/host/text/key_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "gpumr/host/base/names.hpp"
#include "gpumr/host/text/key_finder.hpp"
#include "gpumr/host/text/key_plan.hpp"
#include "gpumr/host/text/stitcher.hpp"

namespace gpumr {
namespace {

// Also with one more suffix, as of a compressed file.
bool is_named_json_lines(std::string_view name) {
  const auto is_json_lines = [](std::string_view stem) {
    return has_suffix(stem, ".jsonl") || has_suffix(stem, ".ndjson");
  };
  const std::size_t dot = name.find_last_of("./");
  return is_json_lines(name) ||
         (dot != std::string_view::npos && name[dot] == '.' && is_json_lines(name.substr(0, dot)));
}

}  // namespace

struct KeyRules::State {
  KeyOptions options;
  Context& context;
  KeyPlan plan;
  const FileNames* names = nullptr;
  std::optional<Stitcher> stitcher;
  std::array<std::atomic<std::uint64_t>, kLineKinds> lines{};
  std::mutex long_record_mutex;
};

KeyRules::KeyRules(const KeyOptions& options, Context& context)
    : state_(new State{options, context, make_key_plan(options, context)}) {
  if (options.ngram > 1) state_->stitcher.emplace(*this);
}

KeyRules::~KeyRules() = default;

bool KeyRules::plain_words() const {
  return plan().passes.empty() && plan().records == Records::words;
}

CutRule KeyRules::cut_rule() const { return plan().cut_rule; }

double KeyRules::relative_cost() const { return gpumr::relative_cost(plan()); }

void KeyRules::start(const FileNames& names) {
  state_->names = &names;
  const auto json = std::ranges::find_if(names, is_named_json_lines);
  if (json != names.end() && state_->options.json_field.empty()) {
    context().notice(fmt::format(
        "{}: counting JSON Lines as plain text; --json-field NAME counts one field of each record",
        printable(*json)));
  }
}

std::unique_ptr<RecordFinder> KeyRules::make_finder() const { return make_key_finder(*this); }

void KeyRules::stitch(const Block& block, Mapper& mapper) const {
  if (state_->stitcher) state_->stitcher->stitch(block, mapper);
}

void KeyRules::finish() const {
  const auto lines = [&](LineKind kind) { return state_->lines[static_cast<int>(kind)].load(); };
  const std::string field = printable(state_->options.json_field, 200);
  const std::uint64_t passed_over = lines(LineKind::without_json_field) + lines(LineKind::invalid);
  if (state_->options.partial) {
    context().record([&](Report& totals) {
      totals.counters["records_with_field"] += lines(LineKind::with_json_field);
    });
  } else if (!field.empty() && lines(LineKind::with_json_field) == 0 && passed_over > 0) {
    throw Error(fmt::format(
        "{}{}: no record has a string field \"{}\" ({} without it, {} invalid); {}",
        printable(file_names().front()), file_names().size() > 1 ? " and the other inputs" : "",
        field, lines(LineKind::without_json_field), lines(LineKind::invalid),
        field.find('.') == std::string::npos
            ? "check --json-field"
            : "in --json-field a dot steps into an object, and '\\.' is a dot within a name"));
  }
  const auto report = [&](LineKind kind, const char* counter, const char* unit,
                          const std::string& reason) {
    const std::uint64_t count = lines(kind);
    if (count == 0) return;
    context().record([&](Report& totals) { totals.counters[counter] += count; });
    context().notice(fmt::format("skipped {} {}{} {}", count, unit, count == 1 ? "" : "s", reason));
  };
  report(LineKind::invalid, "skipped_invalid_lines", "line",
         field.empty() ? "with invalid UTF-8" : "with malformed JSON or invalid UTF-8");
  report(LineKind::without_json_field, "skipped_records_without_field", "record",
         fmt::format("whose \"{}\" is missing or null", field));
  report(LineKind::too_few_fields, "skipped_short_lines", "line", "with too few fields");
}

const KeyPlan& KeyRules::plan() const { return state_->plan; }

Context& KeyRules::context() const { return state_->context; }

const FileNames& KeyRules::file_names() const { return *state_->names; }

Position KeyRules::position_of(const Block& block, const char* byte) const {
  return position_in(block.segments, byte - block.text.data(), file_names());
}

void KeyRules::add_lines(const Tally& tally) const {
  for (int kind = 0; kind < kLineKinds; ++kind) state_->lines[kind] += tally.lines[kind];
}

std::unique_lock<std::mutex> KeyRules::take_long_record_turn() const {
  return std::unique_lock(state_->long_record_mutex);
}

}  // namespace gpumr
