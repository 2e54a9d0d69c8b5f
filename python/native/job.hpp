// A word count on threads of its own, which the caller feeds and drains.
//
// So Python's iterators and signal handlers run only on the thread that called, and a result can be
// taken a piece at a time.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "gpumr/host/cli/command.hpp"
#include "gpumr/host/count/word_count.hpp"
#include "gpumr/host/input/input_files.hpp"
#include "text_source.hpp"

namespace gpumr::python {

struct Settings {
  Options options;
  KeyOptions keys;
  ResultOptions results;

  std::vector<InputFile> ranges;  // in place of `options.inputs`
  bool reads_texts = false;       // those that are fed, in place of any file
  std::optional<std::uint64_t> expected_text_bytes;

  // The command line's options that set these fields.
  std::vector<cli::OptionGroup> option_groups();
};

// Some rows of the result, in Arrow's layout.
struct Batch {
  Run run;
  Buffer<std::int32_t> parts;  // empty if there is only one
  bool is_utf8 = true;
};

// One thread at a time may call it.
class Job {
 public:
  explicit Job(Settings settings);
  // Stops the job and waits for it.
  ~Job();

  // These two throw the job's failure.
  void feed(std::shared_ptr<const TextColumn> column, std::size_t held_bytes, const Poll& poll);
  // Ends the input. No batch is empty.
  std::optional<Batch> next(const Poll& poll);

  // Once next() has returned nothing.
  const Report& report() const { return report_; }
  const std::string& chart() const { return chart_; }
  int partitions() const { return partitions_; }

 private:
  std::unique_ptr<BlockSource> open_source(const CutRule& rule, Context& context);
  void count(Context& context);
  void hand_over(const Counts& counts, Context& context);
  void check() const;

  Cancel cancel_;
  Settings settings_;
  TextQueue texts_;
  Handoff<Batch> batches_;
  Report report_;
  std::string chart_;
  int partitions_ = 1;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  std::jthread thread_;  // last, so that it is joined first
};

}  // namespace gpumr::python
