#include "gpumr/host/engine/monitor.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace gpumr {
namespace {

constexpr int kTickMs = 100;
constexpr std::size_t kBarCells = 24;
constexpr const char* kClearLine = "\r\x1b[K";

std::string progress_line(const Progress& progress, double seconds) {
  const std::uint64_t done = progress.input_bytes;
  const std::uint64_t total = progress.total_input_bytes;
  const std::string_view phase = progress.phase.load();
  std::string line = fmt::format("{:<7} ", phase);
  if (total > 0) {
    const std::uint64_t percent = std::min(done, total) * 100 / total;
    const std::string bar(percent * kBarCells / 100, '#');
    line += fmt::format("[{:-<{}}] {:3}%  ", bar, kBarCells, percent);
  }
  line += fmt::format("{}  {:.0f} s", readable_size(done), seconds);
  if (phase != "map") return line;
  return line +
         fmt::format("  {}/s",
                     readable_size(static_cast<std::size_t>(static_cast<double>(done) / seconds)));
}

bool is_pipe(int fd) {
  struct stat status{};
  return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

}  // namespace

Monitor::Monitor(Context& context) : context_(context) {
  const Options& options = context.options();
  const bool watches_pipe = options.exiting && options.output == "-" && is_pipe(STDOUT_FILENO);
  if (!options.progress && !watches_pipe) return;
  // A bar would garble what is typed at the same terminal, or printed there by us or down a pipe.
  hidden_ = !options.progress ||
            (std::ranges::count(options.inputs, "-") > 0 && isatty(STDIN_FILENO) != 0);
  context.progress().on_phase = [this, to_stream = options.output == "-"](std::string_view phase) {
    if (!to_stream || phase != "write") return;
    writing_ = true;
    hide();
  };
  thread_ = std::jthread([this, watches_pipe] {
    try {
      watch(watches_pipe);
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the job is over
    } catch (...) {
      context_.fail(std::current_exception());
    }
  });
}

Monitor::~Monitor() {
  stop_.request();
  hide();
  context_.progress().on_phase = {};
}

void Monitor::watch(bool watches_pipe) {
  const auto start = std::chrono::steady_clock::now();
  while (!stop_.poll({}, kTickMs)) {
    // Once lines flow, the writes notice, and a reader that has had them all is free to go.
    pollfd pipe{STDOUT_FILENO, 0, 0};
    if (watches_pipe && ::poll(&pipe, 1, 0) > 0 && !writing_) throw ClosedPipe();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    draw(progress_line(context_.progress(), elapsed.count()));
  }
}

void Monitor::draw(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (hidden_) return;
  std::fputs((kClearLine + line).c_str(), stderr);
  drawn_ = true;
}

void Monitor::hide() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(drawn_, false)) std::fputs(kClearLine, stderr);
  hidden_ = true;
}

void print_summary(const Report& report) {
  const double seconds = report.seconds.at("total");
  std::string summary =
      fmt::format("gpumr: {} in, {} records mapped, {} written, in {:.2f} s on the {}",
                  readable_size(report.input_bytes), report.map_output_records,
                  report.reduce_output_records, seconds,
                  report.backend == "cpu"   ? "CPU"
                  : report.backend == "gpu" ? "GPU"
                                            : "CPU and the GPU");
  if (report.spilled_bytes > 0) summary += "; spilled " + readable_size(report.spilled_bytes);
  for (const auto& [name, count] : report.counters) {
    summary += fmt::format("\n  {}={}", printable(name), count);
  }
  std::fputs((summary + '\n').c_str(), stderr);
}

}  // namespace gpumr
