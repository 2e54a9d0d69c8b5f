#include "gpumr/host/streaming/error_log.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "gpumr/host/streaming/java.hpp"
#include "gpumr/host/streaming/words.hpp"
#include "gpumr/kernels/limits.hpp"

namespace gpumr::streaming {
namespace {

constexpr std::size_t kMostCounters = 10'000;
constexpr std::size_t kMostCounterNameBytes = 1024;
// A longer line is passed on in pieces.
constexpr std::size_t kMostErrorLineBytes = 64 * kKiB;
constexpr std::size_t kTailBytes = 4 * kKiB;
constexpr std::size_t kTailLines = 20;

std::string printable_lines(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\t\n"), text.size());
    shown.append(printable(text.substr(0, end), end)).append(text.substr(end, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return shown;
}

}  // namespace

JobLog::JobLog(Context& context) : context_(context), to_terminal_(isatty(STDERR_FILENO) != 0) {}

// A log that cannot be written is no reason to fail the job.
void JobLog::print(std::string_view lines) {
  std::string shown;
  if (to_terminal_ && !lines.empty()) {
    lines = shown = (context_.options().progress ? "\r\x1b[K" : "") + printable_lines(lines);
  }
  const std::scoped_lock lock(print_mutex_);
  while (!lines.empty()) {
    std::array waits{Cancel::Wait{STDERR_FILENO, POLLOUT}};
    context_.cancel().poll(waits);
    const ssize_t written =
        write(STDERR_FILENO, lines.data(), std::min<std::size_t>(lines.size(), PIPE_BUF));
    if (written < 0 && errno != EINTR && errno != EAGAIN) return;
    lines.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void JobLog::count(std::string_view counter, std::int64_t amount) {
  const std::scoped_lock lock(mutex_);
  auto found = counters_.find(counter);
  if (found == counters_.end()) {
    if (counters_.size() == kMostCounters) {
      throw Error(
          fmt::format("{}: the job has more than the limit of {} counters; print records instead",
                      printable(counter, 80), kMostCounters));
    }
    found = counters_.emplace(counter, 0).first;
  }
  found->second += static_cast<std::uint64_t>(amount);
}

void JobLog::warn(const char* kind, std::string message) {
  const std::scoped_lock lock(mutex_);
  Warning& warning = warnings_[kind];
  if (warning.times++ == 0) warning.first = std::move(message);
}

void JobLog::finish() {
  context_.record([&](Report& report) {
    for (const auto& [name, sum] : counters_)
      report.counters[name] = static_cast<std::int64_t>(sum);
  });
  for (const auto& [kind, warning] : warnings_) {
    context_.notice(warning.times == 1 ? warning.first
                                       : fmt::format("{} (and {} more {})", warning.first,
                                                     warning.times - 1, kind));
  }
}

void ErrorStream::add(std::string_view bytes) {
  std::string plain;
  while (!bytes.empty()) {
    const std::size_t end = std::min(bytes.find('\n'), bytes.size());
    open_line_ += bytes.substr(0, end);
    if (end < bytes.size() || open_line_.size() >= kMostErrorLineBytes) {
      add_line(open_line_, plain);
      open_line_.clear();
    }
    bytes.remove_prefix(std::min(end + 1, bytes.size()));
  }
  tail_ += plain;
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  if (!plain.empty()) log_.print(plain);
}

void ErrorStream::finish() {
  if (!open_line_.empty()) add("\n");
}

// A CR ends a line too.
void ErrorStream::add_line(std::string_view line, std::string& plain) {
  do {
    const std::string_view piece = line.substr(0, line.find('\r'));
    if (!piece.starts_with(prefix_)) {
      plain.append(piece).push_back('\n');
    } else if (!report(piece.substr(prefix_.size()))) {
      log_.warn(
          "such lines",
          fmt::format("ignored \"{}\"; a report is {}counter:GROUP,NAME,NUMBER or {}status:TEXT",
                      printable(piece, 200), printable(prefix_), printable(prefix_)));
    }
    line.remove_prefix(std::min(piece.size() + 1, line.size()));
  } while (!line.empty());
}

bool ErrorStream::report(std::string_view text) {
  constexpr std::string_view kCounter = "counter:";
  if (!text.starts_with(kCounter)) return text.starts_with("status:");
  text = java::trim(text.substr(kCounter.size()));
  const std::size_t comma = text.rfind(',');
  if (std::ranges::count(text, ',') != 2 || comma > kMostCounterNameBytes) return false;
  const auto amount = java::parse_long(text.substr(comma + 1));
  if (!amount) return false;
  std::string name(text.substr(0, comma));
  name[name.find(',')] = '.';
  log_.count(name, *amount);
  return true;
}

std::string ErrorStream::tail() const {
  const std::vector<std::string> lines = split_at(printable_lines(tail_), "\n");
  std::string shown;
  for (std::size_t at = lines.size() - std::min(lines.size(), kTailLines); at < lines.size();
       ++at) {
    shown.append("\n  ").append(lines[at]);
  }
  return shown;
}

}  // namespace gpumr::streaming
