// A Streaming job: as it was typed, and checked and resolved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpumr/host/streaming/properties.hpp"
#include "gpumr/host/streaming/record_codec.hpp"
#include "gpumr/host/streaming/splits.hpp"
#include "gpumr/host/streaming/work_folders.hpp"

namespace gpumr::streaming {

// Empty where a flag was not given.
struct Flags {
  std::string mapper;
  std::string combiner;
  std::string reducer;
  std::string partitioner;
  std::optional<int> reducers;
  bool lazy_output = false;
  std::vector<std::string> files;      // each a list of PATH or PATH#NAME
  std::vector<std::string> variables;  // each a -cmdenv value
  Properties properties;
};

struct Job {
  // Commands, or empty.
  std::string mapper;
  std::string combiner;
  std::string reducer;
  bool aggregates = false;
  int reducers = 1;  // 0 for a map-only job

  bool enters_subfolders = true;
  SplitRules splits;
  // What joins a line's offset to it; nothing if the mapper gets the line alone.
  std::optional<std::string> offset_separator;
  LineFormat map_output;
  ShuffleRules shuffle;
  std::string reduce_input_separator;
  LineFormat reduce_output;
  std::string output_separator;
  bool lazy_output = false;

  bool exit_status_matters = true;
  std::string reporter_prefix;
  std::vector<ShippedFile> files;
  Properties properties;
  StringMap variables;

  std::vector<std::string> notices;
};

// Throws UsageError, or Error for a file that is missing.
Job make_job(const Flags& flags);

}  // namespace gpumr::streaming
