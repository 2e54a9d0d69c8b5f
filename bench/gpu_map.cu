// gpu_map FILE [no_table]: word count's map stage alone, on text that is on the device already.
// It includes growing the table and, with no table, the sorts that keep the log small. It checks
// that the counts add up, and prints JSON.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string_view>
#include <vector>

#include "gpumr/cuda/collector.hpp"
#include "gpumr/cuda/gpu_backend.cuh"
#include "gpumr/host/input/file_source.hpp"
#include "gpumr/kernels/count_jobs.hpp"
#include "gpumr/kernels/words.hpp"

namespace gpumr::gpu {
namespace {

struct Input {
  std::vector<DeviceArray<char>> blocks;
  std::uint64_t bytes = 0;
  std::uint64_t words = 0;
};

Input upload(Stream& stream, Context& context) {
  Input input;
  const auto source = make_file_source(find_input_files(context), kCutAtWords, context);
  Buffer<char> space(128 * kMiB);
  for (Block block; source->next(space, block);) {
    input.blocks.emplace_back(stream, block.text.view());
    input.bytes += block.text.size();
    for ([[maybe_unused]] const Text word : words(block.text)) ++input.words;
  }
  return input;
}

std::uint64_t sum_of_counts(const Ranges& ranges) {
  std::uint64_t sum = 0;
  Run run;
  for (std::size_t range = 0; range < ranges.size(); ++range) {
    ranges.load(range, run);
    for (std::size_t at = 0; at < run.size(); ++at) sum += run.view().value(at);
  }
  return sum;
}

void measure(const Options& options) {
  Context context(options);
  Device device(options);
  Stream stream(device);
  const Input input = upload(stream, context);
  const KernelsOf<CountWords> job(stream, WordCountJob{});
  const MemoryPlan plan(
      {device.limit_bytes() - device.live_bytes(), 0,
       device.multiprocessors() * job.shape().blocks_per_multiprocessor, input.bytes},
      context);
  Lanes lanes(device, plan.pinned_bytes, context.memory());
  const BackendSetup setup{
      .context = &context, .expected_bytes = input.bytes, .spill = [](const Ranges&) {
        throw Error("the keys do not fit the device");
      }};

  // The first round loads the code and fills the pool.
  std::chrono::duration<double> seconds{};
  for (int round = 0; round < 2; ++round) {
    Collector collector(stream, job, plan, lanes, setup);
    stream.wait();
    const auto start = std::chrono::steady_clock::now();
    for (const DeviceArray<char>& block : input.blocks) {
      collector.map({block.data(), nullptr, static_cast<std::uint32_t>(block.size()), {}});
    }
    stream.wait();
    seconds = std::chrono::steady_clock::now() - start;
    if (sum_of_counts(*collector.finish({})) != input.words) throw Error("the counts are wrong");
  }
  std::printf(R"({"input_bytes": %lu, "map_output_records": %lu, "seconds": {"total": %f}})"
              "\n",
              input.bytes, input.words, seconds.count());
}

}  // namespace
}  // namespace gpumr::gpu

int main(int argc, char** argv) try {
  const bool no_table = argc == 3 && std::string_view(argv[2]) == "no_table";
  if (argc != (no_table ? 3 : 2)) throw gpumr::UsageError("usage: gpu_map FILE [no_table]");
  gpumr::gpu::measure({.inputs = {argv[1]},
                       .backend = gpumr::BackendChoice::gpu,
                       .tuning = {.no_table = no_table}});
} catch (const gpumr::Error& error) {
  std::fprintf(stderr, "gpu_map: %s\n", error.what());
  return 1;
}
