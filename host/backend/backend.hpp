// What the engine asks of the CPU and of the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpumr/host/backend/block.hpp"
#include "gpumr/host/backend/ranges.hpp"
#include "gpumr/host/base/context.hpp"

namespace gpumr {

// One thread's way into a backend. Mappers may come and go, and any number may exist.
class Mapper {
 public:
  virtual ~Mapper() = default;

  // Where to read the next block: pinned memory on a GPU. kPaddingBytes follow it.
  virtual std::span<char> space() = 0;
  // Runs the job's `map` on a block, which may lie in space() or anywhere else, and which the
  // caller may drop afterwards.
  virtual void map(const Block& block) = 0;
  // Takes records as if `map` had emitted them: in any order, with repeats, with no
  // PartitionPrefix.
  virtual void add(RunView records) = 0;
  // Hands over what it still holds. The last call, unless the job has failed.
  virtual void flush() = 0;
};

// Final counts that the caller will discard. A backend may drop those records early.
struct CountFilter {
  std::uint64_t min_count = 0;
  std::uint64_t top = 0;  // 0 for all; ties with the last of the top must stay

  bool keeps_all() const { return min_count <= 1 && top == 0; }
};

struct BackendSetup {
  Context* context = nullptr;
  int partitions = 1;  // with one, the job's `partition` is not called
  const FileNames* file_names = nullptr;
  std::uint64_t expected_bytes = 0;  // of input; 0 if unknown
  bool filtered = false;             // finish() will probably get a CountFilter
  // Takes what a full backend gives up, loading every range before it returns.
  std::function<void(const Ranges&)> spill;
};

struct MapTotals {
  std::uint64_t records = 0;  // emitted or added
  std::vector<std::int64_t> counters;

  MapTotals& operator+=(const MapTotals& more) {
    records += more.records;
    if (counters.size() < more.counters.size()) counters.resize(more.counters.size());
    for (std::size_t at = 0; at < more.counters.size(); ++at) counters[at] += more.counters[at];
    return *this;
  }
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::unique_ptr<Mapper> make_mapper() = 0;
  // Frees host memory, by spilling if it must. Any thread may call it while mappers work.
  virtual void relieve() = 0;
  // Waits until all that the mappers flushed has been mapped, after which nothing more is spilled.
  virtual MapTotals end_map() = 0;
  // Partitions, sorts and combines what it holds. Called once, after end_map(). The filter is empty
  // unless these are all of the job's records. The result may refer to the backend.
  virtual std::unique_ptr<Ranges> finish(CountFilter filter) = 0;
  // Merges sorted slices, whose keys have their PartitionPrefix, into `merged`, combining equal
  // keys. Many threads call it at once, after finish().
  virtual void merge(std::span<const RunView> slices, Run& merged) = 0;
};

using MakeBackend = std::function<std::unique_ptr<Backend>(const BackendSetup&)>;

// Thrown by the GPU's MakeBackend, before any work, where there is no driver, no such device, no
// code for it or too little memory on it. `automatic` then stays on the CPU.
class GpuUnusable : public Error {
 public:
  using Error::Error;
};

// Throws the Error for a `partition` result that is out of range. `key` is the job's describe().
[[noreturn]] void throw_bad_partition(const std::string& key, int partition, int partitions);

}  // namespace gpumr
