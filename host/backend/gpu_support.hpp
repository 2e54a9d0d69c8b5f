// The GPU backend for the built-in commands, without a CUDA header.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpumr/host/backend/backend.hpp"
#include "gpumr/kernels/count_jobs.hpp"

namespace gpumr {

class KeyRules;  // host/text/key_rules.hpp

struct GpuDevice {
  std::string name;
  int architecture = 0;  // 90 for sm_90
  std::size_t memory_bytes = 0;
  std::string problem;  // empty if it is usable
};

struct GpuInventory {
  std::string toolkit;        // the version that built the program
  std::string architectures;  // that it holds code for
  std::string driver;         // empty if there is none
  std::vector<GpuDevice> devices;
  std::string problem;  // why there is no device
};

// A null `const GpuSupport*` stands for a build without CUDA.
class GpuSupport {
 public:
  virtual ~GpuSupport() = default;

  virtual GpuInventory inventory() const = 0;
  // Counts the keys that `rules` find, or Hadoop's words if `rules` is null.
  virtual std::unique_ptr<Backend> make_backend(const CountWords& job, const KeyRules* rules,
                                                const BackendSetup& setup) const = 0;
  virtual std::unique_ptr<Backend> make_backend(const AddCounts& job,
                                                const BackendSetup& setup) const = 0;
};

// Defined by whichever of gpumr_builtin_gpu and gpumr_emulated_gpu the program links. It makes no
// CUDA call.
const GpuSupport* builtin_gpu();

}  // namespace gpumr
