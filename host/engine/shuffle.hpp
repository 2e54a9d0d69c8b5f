// The engine: takes records from many threads and gives them back partitioned, sorted and combined,
// on whichever backend suits, within the memory budget.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpumr/host/backend/backend.hpp"

namespace gpumr {

// A byte job, with its type erased.
struct Program {
  MakeBackend make_cpu;
  MakeBackend make_gpu;              // empty in a program without CUDA
  double core_bytes_per_second = 0;  // about what one core maps, for `--backend auto`
  std::vector<std::string> counters;
};

struct ShuffleSetup {
  int partitions = 1;
  const FileNames* file_names = nullptr;
  std::optional<std::uint64_t> expected_bytes;
  bool filtered = false;
  // It reorders another shuffle's result, so it runs on the CPU and stays out of the report.
  bool secondary = false;
};

// A context has one at a time that has not finished.
class Shuffle {
 public:
  // Chooses and starts the backend. Throws if the options demand a GPU that is unusable.
  Shuffle(Program program, const ShuffleSetup& setup, Context& context);
  Shuffle(const Shuffle&) = delete;
  Shuffle& operator=(const Shuffle&) = delete;
  ~Shuffle();

  // Every mapper must be flushed and destroyed before finish().
  std::unique_ptr<Mapper> make_mapper();

  // Reads a source to its end on all threads. Each calls `make_step` once, and its result on every
  // block; by default that only maps the block.
  using Step = std::function<void(const Block&, Mapper&)>;
  void map_all(BlockSource& source, const std::function<Step()>& make_step = {});

  // The last call. The result keeps what it needs alive, apart from the context. It may still hold
  // records that the filter excludes.
  std::unique_ptr<Ranges> finish(CountFilter filter = {});

 private:
  class State;
  std::shared_ptr<State> state_;
  Context& context_;
};

// The same records from a scratch file, so that the memory of `ranges` can be used again.
std::unique_ptr<Ranges> move_to_disk(std::unique_ptr<Ranges> ranges, Context& context);

}  // namespace gpumr
