// Where --stats goes.
#pragma once

#include <string>

#include "gpumr/host/base/options.hpp"
#include "gpumr/host/base/report.hpp"

namespace gpumr {

// Checked before the job, so that a bad path costs no work, but touched only after it.
class StatsFile {
 public:
  // Throws for a path that cannot be written, or that holds anything but earlier statistics.
  explicit StatsFile(const Options& options);

  void write(const Report& report) const;

 private:
  std::string path_;
  int stream_ = -1;  // the standard stream that the path leads to, if any
};

}  // namespace gpumr
