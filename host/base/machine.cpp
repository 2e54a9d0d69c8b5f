#include "gpumr/host/base/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "gpumr/kernels/limits.hpp"

namespace gpumr {
namespace {

namespace fs = std::filesystem;

// The number after `label`, or the file's first word. "max" and -1 give nothing.
std::optional<std::uint64_t> read_number(const fs::path& file, std::string_view label = "") {
  std::ifstream in(file);
  for (std::string word; !label.empty() && in >> word && word != label;) {
  }
  std::int64_t number = 0;
  if (in >> number && number >= 0) return number;
  return std::nullopt;
}

// The folders of this process's cgroups that can hold `controller`, and of all their ancestors.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream in(root / "proc/self/cgroup");
  for (std::string id, names, path;
       std::getline(in, id, ':') && std::getline(in, names, ':') && std::getline(in, path);) {
    if (!names.empty() && ("," + names + ",").find("," + controller + ",") == std::string::npos) {
      continue;
    }
    folders.push_back(root / "sys/fs/cgroup" / (names.empty() ? "" : controller));
    for (const fs::path& step : fs::path(path).relative_path()) {
      folders.push_back(folders.back() / step);
    }
  }
  return folders;
}

}  // namespace

unsigned usable_cpus(const fs::path& root) {
  cpu_set_t allowed;
  std::uint64_t cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                           ? static_cast<unsigned>(CPU_COUNT(&allowed))
                           : std::thread::hardware_concurrency();
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    auto quota = read_number(folder / "cpu.max");
    const auto period = quota ? read_number(folder / "cpu.max", std::to_string(*quota))
                              : read_number(folder / "cpu.cfs_period_us");
    if (!quota) quota = read_number(folder / "cpu.cfs_quota_us");
    if (quota && period && *period > 0) cpus = std::min(cpus, (*quota + *period - 1) / *period);
  }
  return static_cast<unsigned>(std::max<std::uint64_t>(cpus, 1));
}

std::size_t free_memory_bytes(const fs::path& root) {
  const auto available_kib = read_number(root / "proc/meminfo", "MemAvailable:");
  std::uint64_t free = available_kib
                           ? *available_kib * kKiB
                           : static_cast<std::uint64_t>(sysconf(_SC_AVPHYS_PAGES) * getpagesize());
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      const auto limit = read_number(folder / name);
      if (!limit) continue;
      // The page cache is left out, since the kernel takes it back.
      auto used = read_number(folder / "memory.stat", "anon");
      if (!used) used = read_number(folder / "memory.stat", "total_rss");
      free = std::min(free, *limit - std::min(*limit, used.value_or(0)));
    }
  }
  return free;
}

std::size_t peak_resident_bytes() {
  // getrusage() would report the parent's peak, which survives exec.
  return read_number("/proc/self/status", "VmHWM:").value_or(0) * kKiB;
}

}  // namespace gpumr
