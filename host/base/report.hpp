// What a finished job says about itself.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gpumr {

struct Report {
  std::string backend;  // "cpu", "gpu", or "cpu+gpu" if the GPU joined midway
  std::string backend_reason;
  unsigned threads = 0;
  std::uint64_t input_files = 0;
  std::uint64_t input_bytes = 0;  // as stored, before decompression
  std::uint64_t map_output_records = 0;
  std::uint64_t reduce_output_records = 0;
  std::uint64_t spilled_bytes = 0;
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t peak_gpu_memory_bytes = 0;
  std::map<std::string, double> seconds;         // by phase, and "total"
  std::map<std::string, std::int64_t> counters;  // the job's own
  // What the user should hear of, such as skipped lines. The command line always prints these.
  std::vector<std::string> notices;
};

}  // namespace gpumr
