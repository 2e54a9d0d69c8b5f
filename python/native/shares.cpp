#include "shares.hpp"

#include <algorithm>
#include <filesystem>
#include <future>

#include "gpumr/host/engine/run_job.hpp"
#include "gpumr/host/input/formats.hpp"
#include "gpumr/kernels/rounding.hpp"

namespace gpumr::python {
namespace {

// Each task sends all its distinct keys through the cluster's shuffle, which costs far more than
// counting them. So tasks are as large as a retry can bear.
constexpr std::uint64_t kMostTaskBytes = 4 * kGiB;
constexpr std::uint64_t kLeastTaskBytes = 16 * kMiB;
// What opening a file costs, as bytes of text.
constexpr std::uint64_t kOpenBytes = 4 * kKiB;

std::uint64_t weight_of(const InputFile& file) {
  return estimate_size({file})->text_bytes + kOpenBytes;
}

std::uint64_t task_count(std::uint64_t total_bytes, const ShareLimits& limits) {
  if (limits.tasks != 0) return limits.tasks;
  const std::uint64_t waves = divide_up(total_bytes, kMostTaskBytes * limits.slots);
  return std::min(waves * limits.slots, divide_up(total_bytes, kLeastTaskBytes));
}

bool needs_hadoop(const std::string& path) {
  return path.ends_with(".snappy") || path.ends_with(".deflate") || path.ends_with(".lz4");
}

std::vector<InputFile> find_files(Context& context, Shares& shares) {
  std::vector<InputFile> files;
  for (InputFile& file : find_input_files(context)) {
    context.cancel().check();
    file.size = stored_size(file);
    if (!file.size || file.path == "-") {
      throw UsageError(printable(file.path) + ": executors cannot share a pipe or a device");
    }
    file.path = std::filesystem::absolute(file.path);
    if (needs_hadoop(file.path)) {
      shares.for_hadoop.push_back(std::move(file.path));
    } else {
      files.push_back(std::move(file));
    }
  }
  return files;
}

// The files are laid end to end, and task `i` takes what starts in the `i`th stretch.
void fill_tasks(const std::vector<InputFile>& files, const ShareLimits& limits, Context& context,
                Shares& shares) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += weight_of(file);
  if (total == 0) return;
  const std::uint64_t stretch = divide_up(total, task_count(total, limits));
  std::uint64_t start = 0;
  std::uint64_t task_end = 0;
  for (const InputFile& file : files) {
    context.cancel().check();
    // A range that ends at 0 is not even opened.
    const std::uint64_t size = std::max<std::uint64_t>(*file.size, 1);
    const bool splits = start % stretch + size > stretch && is_splittable(file, context);
    for (std::uint64_t begin = 0; begin < size;) {
      if (start + begin >= task_end) {
        shares.tasks.emplace_back();
        task_end = ((start + begin) / stretch + 1) * stretch;
      }
      const std::uint64_t end = splits ? std::min(size, task_end - start) : size;
      shares.tasks.back().push_back({file.path, file.size, std::exchange(begin, end), end});
    }
    start += weight_of(file);
  }
}

}  // namespace

Shares share_files(Options options, const ShareLimits& limits, const Poll& poll) {
  Cancel cancel;
  options.cancel = &cancel;
  Shares shares;
  auto report = std::async(std::launch::async, [&] {
    return run_job(options, [&](Context& context) {
      fill_tasks(find_files(context, shares), limits, context, shares);
    });
  });
  try {
    while (report.wait_for(kPollTime) != std::future_status::ready) poll();
  } catch (...) {
    cancel.request();
    throw;
  }
  shares.notices = report.get().notices;
  return shares;
}

void check_lines(const std::string& head, const std::string& name) {
  // Hadoop has already acted on the suffix.
  const Codec codec = codec_of(head, "");
  const std::string format = codec != Codec::none ? codec_name(codec) : encoding_of(head, name, "");
  if (format.empty()) return;
  throw Error(printable(name) + ": holds " + format +
              ", which Spark's reader did not decode; convert it, or read it by a local path");
}

}  // namespace gpumr::python
