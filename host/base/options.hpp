// What every job can be told. The fields are the command line's options.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpumr {

class Cancel;

enum class BackendChoice : std::uint8_t { automatic, gpu, cpu };

// Sizes that the engine picks by itself. Tests and benchmarks set them to reach rare paths; none
// changes the result. Zero leaves the choice to the engine.
struct Tuning {
  std::size_t block_bytes = 0;         // input read at a time
  std::size_t device_block_bytes = 0;  // input mapped by one kernel
  std::size_t table_slots = 0;         // the most that the combining table may have
  std::size_t spill_bytes = 0;         // records that a backend holds before it gives up a run
  std::size_t range_bytes = 0;         // records sorted or merged at a time
  std::size_t gpu_after_bytes = 0;     // input at which `automatic` turns to the GPU
  int hash_bits = 64;
  bool no_table = false;  // every record goes to the sort
};

struct Options {
  std::vector<std::string> inputs;  // files, folders, globs, or "-" for standard input
  std::string output = "-";         // a folder to create, or "-" for standard output
  bool overwrite = false;
  std::string encoding;  // a name that iconv knows; empty for UTF-8
  int reducers = 0;      // 0 for the job's default

  BackendChoice backend = BackendChoice::automatic;
  int device = 0;
  unsigned threads = 0;        // 0 for the CPUs that affinity and the cgroup allow
  std::size_t memory = 0;      // bytes; 0 for a share of what is free
  std::size_t gpu_memory = 0;  // likewise
  std::string temp_dir;

  std::string stats;               // a file for the report, as JSON
  bool progress = false;           // draw a progress bar and a summary on standard error
  const Cancel* cancel = nullptr;  // lets another thread stop the job
  bool exiting = false;            // the process ends with the job, so teardown may be skipped
  Tuning tuning;
};

}  // namespace gpumr
