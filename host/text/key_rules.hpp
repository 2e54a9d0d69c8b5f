// Turns blocks into the keys that KeyOptions ask for. One KeyRules serves one job.
#pragma once

#include <memory>
#include <mutex>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/host/backend/record_finder.hpp"
#include "gpumr/host/input/cut_rule.hpp"
#include "gpumr/host/text/key_options.hpp"

namespace gpumr {

struct KeyPlan;
struct Tally;

class KeyRules {
 public:
  // Loads the word lists. Throws UsageError for options that make no sense together.
  KeyRules(const KeyOptions& options, Context& context);
  ~KeyRules();

  // Whether the keys are Hadoop's words as they stand, so that the bare word scanner will do.
  bool plain_words() const;
  CutRule cut_rule() const;
  // Roughly how long a core takes to count these keys, where Hadoop's words take 1.
  double relative_cost() const;

  // Names the input's files for messages, and notices JSON Lines read as plain text. Call it before
  // any block is mapped; `names` must outlive the job.
  void start(const FileNames& names);
  // Each of the finder's spans is one finished key. It must not outlive these rules.
  std::unique_ptr<RecordFinder> make_finder() const;
  // Adds the n-grams that span two blocks. Call it for every block, before Mapper::map, from any
  // number of threads.
  void stitch(const Block& block, Mapper& mapper) const;
  // Reports what was skipped, and fails if no record had the JSON field. Call it once, after
  // Backend::end_map().
  void finish() const;

  // For the finders of both backends, on any thread.
  const KeyPlan& plan() const;
  Context& context() const;
  const FileNames& file_names() const;
  Position position_of(const Block& block, const char* byte) const;
  void add_lines(const Tally& tally) const;
  // Held while rewriting an oversized piece, so that only one has scratch at a time.
  std::unique_lock<std::mutex> take_long_record_turn() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace gpumr
