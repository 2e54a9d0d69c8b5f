#include "gpumr/host/engine/shuffle.hpp"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "gpumr/host/backend/range_reader.hpp"
#include "gpumr/host/engine/edited_ranges.hpp"
#include "gpumr/host/engine/gpu_policy.hpp"
#include "gpumr/host/spill/run_store.hpp"
#include "gpumr/kernels/partition.hpp"

namespace gpumr {
namespace {

using Clock = std::chrono::steady_clock;

// What a merge takes at a time: the CPU's cache, or enough to hide a GPU's launches.
constexpr std::size_t kCpuMergeBytes = 256 * kKiB;
constexpr std::size_t kGpuMergeBytes = 32 * kMiB;
// Input that is not worth one more thread's start and caches.
constexpr std::size_t kBytesPerThread = 256 * kKiB;

}  // namespace

class Shuffle::State {
 public:
  State(Program program, const ShuffleSetup& setup, Context& context)
      : program_(std::move(program)), setup_(setup), context_(context), store_(context) {
    const BackendChoice choice = setup.secondary ? BackendChoice::cpu : context.options().backend;
    if (choice == BackendChoice::cpu) {
      reason_ = "--backend cpu";
    } else if (choice == BackendChoice::gpu) {
      if (!start_gpu("--backend gpu")) throw GpuUnusable("--backend gpu: " + reason_);
    } else if (pays_from_the_start()) {
      start_gpu(readable_size(*setup.expected_bytes) + " of input repays the GPU's start");
    } else {
      reason_ = "the job was too short, or too slowly fed, to repay a GPU's start";
      watching_ = true;
    }
    if (!gpu_) cpu_ = start(program_.make_cpu, cpu_merger_, kCpuMergeBytes, false);
  }

  void relieve() {
    if (cpu_) cpu_->relieve();
    if (gpu_ready_) gpu_->relieve();
  }

  std::unique_ptr<Mapper> make_mapper() {
    if (!cpu_) return gpu_->make_mapper();
    return std::make_unique<SwitchingMapper>(*this);
  }

  std::unique_ptr<Ranges> finish(CountFilter filter) {
    if (starter_.joinable()) starter_.join();
    context_.rethrow_failure();
    if (cpu_ && gpu_ && !switched_) {
      gpu_.reset();
      reason_ = "the input ended before the GPU was ready";
    }
    MapTotals totals;
    const char* name = !gpu_ ? "cpu" : cpu_ ? "cpu+gpu" : "gpu";
    if (cpu_) totals += cpu_->end_map();
    if (cpu_ && gpu_) totals.records -= move_to_gpu();
    if (gpu_) totals += gpu_->end_map();
    if (!setup_.secondary) {
      report(name, totals);
      context_.begin_phase("shuffle");
    }

    Backend& backend = gpu_ ? *gpu_ : *cpu_;
    if (store_.empty()) return backend.finish(filter);
    const Merger& merger = gpu_ ? gpu_merger_ : cpu_merger_;
    if (gpu_) {
      store_.add(*backend.finish({}), true);
    } else {
      backend.relieve();
    }
    return store_.merged(merger);
  }

 private:
  // Maps on the CPU, timing it, until the GPU is ready.
  class SwitchingMapper final : public Mapper {
   public:
    explicit SwitchingMapper(State& state) : state_(state), mapper_(state.cpu_->make_mapper()) {}

    std::span<char> space() override {
      lent_space_ = true;
      return current().space();
    }
    void map(const Block& block) override {
      timed(block.text.size(), [&] { (lent_space_ ? *mapper_ : current()).map(block); });
    }
    void add(RunView records) override {
      timed(records.key_bytes(), [&] { (lent_space_ ? *mapper_ : current()).add(records); });
    }
    void flush() override { mapper_->flush(); }

   private:
    Mapper& current() {
      if (!on_gpu_ && state_.gpu_ready_) {
        mapper_->flush();
        mapper_ = state_.gpu_->make_mapper();
        state_.switched_ = on_gpu_ = true;
      }
      return *mapper_;
    }

    template <class Work>
    void timed(std::size_t bytes, Work&& work) {
      const Clock::time_point start = Clock::now();
      work();
      state_.mapped_on_cpu(bytes, Clock::now() - start);
    }

    State& state_;
    std::unique_ptr<Mapper> mapper_;
    bool on_gpu_ = false;
    bool lent_space_ = false;  // then a block may lie there, and only space() may switch
  };

  bool pays_from_the_start() const {
    if (!setup_.expected_bytes || context_.tuning().gpu_after_bytes != 0) return false;
    return gpu_pays(*setup_.expected_bytes, program_.core_bytes_per_second, context_.threads());
  }

  std::unique_ptr<Backend> start(const MakeBackend& make, Merger& merger, std::size_t merge_bytes,
                                 bool spills_to_memory) {
    auto backend = make({.context = &context_,
                         .partitions = setup_.partitions,
                         .file_names = setup_.file_names,
                         .expected_bytes = setup_.expected_bytes.value_or(0),
                         .filtered = setup_.filtered,
                         .spill = [this, spills_to_memory](const Ranges& ranges) {
                           store_.add(ranges, spills_to_memory);
                         }});
    merger = {std::bind_front(&Backend::merge, backend.get()), merge_bytes};
    return backend;
  }

  bool start_gpu(std::string reason) {
    try {
      if (!program_.make_gpu) {
        throw GpuUnusable(
            "this program was built without CUDA; build it with nvcc, or use --backend cpu");
      }
      gpu_ = start(program_.make_gpu, gpu_merger_, kGpuMergeBytes, true);
      reason_ = std::move(reason);
      gpu_ready_ = true;
    } catch (const GpuUnusable& unusable) {
      reason_ = unusable.what();
    }
    return gpu_ready_;
  }

  // Starts the GPU in the background once that pays.
  void mapped_on_cpu(std::size_t bytes, Clock::duration spent) {
    if (!watching_ || started_late_) return;
    const std::uint64_t mapped = mapped_bytes_ += bytes;
    const std::chrono::duration<double> busy = Clock::duration(busy_ticks_ += spent.count());
    const std::size_t tuned = context_.tuning().gpu_after_bytes;
    const auto total = static_cast<double>(context_.progress().total_input_bytes);
    const CpuProgress progress{
        .seconds = std::chrono::duration<double>(Clock::now() - start_).count(),
        .busy_seconds = busy.count() / context_.threads(),
        .share_done = total > 0 ? static_cast<double>(context_.progress().input_bytes) / total : 0};
    if (!(tuned != 0 ? mapped >= tuned : gpu_pays(progress)) || started_late_.exchange(true))
      return;
    starter_ = std::jthread([this, mapped] {
      try {
        start_gpu("the CPU was the bottleneck after " + readable_size(mapped));
      } catch (...) {
        context_.fail(std::current_exception());
      }
    });
    if (tuned != 0) starter_.join();  // so that a test's short input is not over first
  }

  // Returns how many records the GPU got.
  std::uint64_t move_to_gpu() {
    const auto mapper = gpu_->make_mapper();
    const auto ranges = edit_ranges(cpu_->finish({}), [&](std::size_t /*range*/, Run& run) {
      run.strip_keys(PartitionPrefix(setup_.partitions).size());
    });
    std::uint64_t records = 0;
    for (auto reader = read_ranges(*ranges, context_); const Run* run = reader.next();) {
      if (run->size() > 0) mapper->add(run->view());
      records += run->size();
    }
    mapper->flush();
    cpu_.reset();
    return records;
  }

  void report(const char* backend, const MapTotals& totals) {
    context_.record([&](Report& report) {
      report.backend = backend;
      report.backend_reason = reason_;
      report.map_output_records = totals.records;
      for (std::size_t at = 0; at < program_.counters.size(); ++at) {
        report.counters[program_.counters[at]] += totals.counters.at(at);
      }
    });
  }

  Program program_;
  ShuffleSetup setup_;
  Context& context_;
  RunStore store_;
  Merger cpu_merger_;
  Merger gpu_merger_;
  std::unique_ptr<Backend> cpu_;
  std::unique_ptr<Backend> gpu_;
  std::string reason_;

  Clock::time_point start_ = Clock::now();
  std::atomic<Clock::rep> busy_ticks_ = 0;
  std::atomic<std::uint64_t> mapped_bytes_ = 0;
  bool watching_ = false;
  std::atomic<bool> started_late_ = false;
  std::atomic<bool> gpu_ready_ = false;
  std::atomic<bool> switched_ = false;
  std::jthread starter_;  // last, so that it is joined first
};

Shuffle::Shuffle(Program program, const ShuffleSetup& setup, Context& context)
    : state_(std::make_shared<State>(std::move(program), setup, context)), context_(context) {
  context.memory().on_pressure([state = state_.get()] { state->relieve(); });
  if (!setup.secondary) context.begin_phase("map");
}

Shuffle::~Shuffle() {
  if (state_) context_.memory().on_pressure({});
}

std::unique_ptr<Mapper> Shuffle::make_mapper() { return state_->make_mapper(); }

void Shuffle::map_all(BlockSource& source, const std::function<Step()>& make_step) {
  std::uint64_t workers = context_.threads();
  if (const auto bytes = source.expected_bytes(); bytes && context_.tuning().block_bytes == 0) {
    workers = std::clamp<std::uint64_t>(*bytes / kBytesPerThread + source.file_names().size(), 1,
                                        workers);
  }
  context_.run_workers(static_cast<unsigned>(workers), [&](unsigned /*worker*/) {
    const auto mapper = make_mapper();
    const Step step = make_step ? make_step() : Step();
    for (Block block; source.next(mapper->space(), block);) {
      context_.cancel().check();
      if (step) {
        step(block, *mapper);
      } else {
        mapper->map(block);
      }
    }
    mapper->flush();
  });
}

std::unique_ptr<Ranges> Shuffle::finish(CountFilter filter) {
  context_.memory().on_pressure({});
  const std::shared_ptr<State> state = std::move(state_);
  return keep_alive(state->finish(filter), state);
}

std::unique_ptr<Ranges> move_to_disk(std::unique_ptr<Ranges> ranges, Context& context) {
  const auto store = std::make_shared<RunStore>(context);
  store->add(*ranges, false);
  ranges.reset();
  return keep_alive(store->merged({.range_bytes = kCpuMergeBytes}), store);
}

}  // namespace gpumr
