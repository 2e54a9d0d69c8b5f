// Divides input files among a cluster's tasks.
#pragma once

#include <string>
#include <vector>

#include "gpumr/host/input/input_files.hpp"
#include "handoff.hpp"

namespace gpumr::python {

struct ShareLimits {
  std::size_t slots = 1;  // tasks that can run at once
  std::size_t tasks = 0;  // the most to make; 0 to choose by size
};

struct Shares {
  std::vector<std::vector<InputFile>> tasks;  // none is empty, and paths are absolute
  std::vector<std::string> for_hadoop;        // files in a codec that only Hadoop reads
  std::vector<std::string> notices;
};

// Gives each task about as much text of `options.inputs`. Plain files are cut where need be.
Shares share_files(Options options, const ShareLimits& limits, const Poll& poll);

// Throws unless `head`, the first lines that Hadoop's reader made of a file, is plain text.
void check_lines(const std::string& head, const std::string& name);

}  // namespace gpumr::python
