#include "gpumr/host/streaming/child.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

namespace gpumr::streaming {
namespace {

// A pipe wakes us for every few KiB that a script moves. After a round that moved less than this,
// we let the pipes fill for a moment instead.
constexpr std::size_t kWorthwhileBytes = 32 * kKiB;
constexpr int kNapMs = 1;
// How often to look for an exit where the kernel cannot signal one.
constexpr int kExitPollMs = 5;
// How long a process that the command left behind may hold its standard error.
constexpr std::chrono::milliseconds kLinger{1000};
// Hadoop's own buffer, within which it too overlooks unread input.
constexpr std::size_t kOverlookedBytes = 128 * kKiB;
constexpr std::size_t kErrorReadBytes = 64 * kKiB;
// Enough to empty the largest pipe.
constexpr int kLastErrorReads = 16;

// Closes the pipe at its end.
std::size_t read_pipe(Descriptor& pipe, std::span<char> room) {
  if (!pipe) return 0;
  const ssize_t bytes = read(pipe.get(), room.data(), room.size());
  if (bytes == 0) pipe = {};
  if (bytes < 0 && errno != EAGAIN && errno != EINTR) throw SystemError("pipe", "read", errno);
  return std::max<ssize_t>(bytes, 0);
}

std::string describe(const Exit& exit) {
  if (exit.signal == 0) return fmt::format("failed with exit status {}", exit.status);
  return fmt::format("was killed by signal {} ({}){}", exit.signal, strsignal(exit.signal),
                     exit.signal == SIGKILL ? ", perhaps for lack of memory" : "");
}

}  // namespace

Child::Child(const Launch& launch, std::string title, TakeLines take, Advise advise, const Job& job,
             JobLog& log, Context& context)
    : title_(std::move(title)),
      advise_(std::move(advise)),
      job_(job),
      log_(log),
      cancel_(context.cancel()),
      output_(std::move(take), title_ + " printed a line that", context.memory()),
      errors_(log, job.reporter_prefix),
      process_(launch) {}

bool Child::write(std::string_view bytes) {
  offered_bytes_ += bytes.size();
  while (!bytes.empty() && process_.in) serve(bytes, -1);
  stopped_reading_ = !bytes.empty();
  return !stopped_reading_;
}

void Child::finish() {
  using Clock = std::chrono::steady_clock;
  process_.in = {};
  std::string_view nothing;
  while (!exit_) serve(nothing, -1);
  for (bool told = false; process_.out;) {
    if (serve(nothing, told ? -1 : static_cast<int>(kLinger.count())) || told) continue;
    log_.print(
        fmt::format("gpumr: {} has exited; waiting for a process that holds its output\n", title_));
    told = true;
  }
  for (const auto end = Clock::now() + kLinger; process_.err && Clock::now() < end;) {
    serve(nothing, kExitPollMs);
  }
  output_.finish();
  errors_.finish();
  if (exit_->signal != 0) {
    log_.warn("killed commands", fmt::format("{} {}", title_, describe(*exit_)));
  } else if (stopped_reading_ && offered_bytes_ > kOverlookedBytes) {
    log_.warn("commands that did", title_ + " ended without reading all of its input");
  }
}

bool Child::serve(std::string_view& pending, int timeout_ms) {
  const bool polls_exit = !exit_ && process_.exit_descriptor() < 0;
  std::array waits{Cancel::Wait{process_.out.get(), 0},
                   Cancel::Wait{exit_ ? -1 : process_.exit_descriptor(), POLLIN},
                   Cancel::Wait{pending.empty() ? -1 : process_.in.get(), POLLOUT},
                   Cancel::Wait{process_.err.get(), POLLIN}};
  auto& [out, exited, in, err] = waits;
  if (is_slow_ && !exit_) cancel_.poll(std::span(waits).first(2), kNapMs);
  out.events = POLLIN;
  const bool woken = cancel_.poll(waits, polls_exit ? kExitPollMs : timeout_ms);

  std::size_t moved = 0;
  if (in.ready != 0) moved += write_input(pending);
  if (out.ready != 0) moved += read_output();
  if (err.ready != 0) moved += read_errors();
  if (exited.ready != 0 || polls_exit) check_exit();
  // Whatever still holds the input of a command that is over is not going to answer it.
  if (exit_ && !process_.out) process_.in = {};
  is_slow_ = moved < kWorthwhileBytes && (in.ready == 0 || !pending.empty());
  return woken;
}

std::size_t Child::write_input(std::string_view& pending) {
  const ssize_t bytes = ::write(process_.in.get(), pending.data(), pending.size());
  if (bytes >= 0) {
    pending.remove_prefix(bytes);
    return bytes;
  }
  if (errno != EPIPE && errno != EAGAIN && errno != EINTR)
    throw SystemError("pipe", "write", errno);
  if (errno == EPIPE) process_.in = {};
  return 0;
}

std::size_t Child::read_output() {
  const std::size_t bytes = read_pipe(process_.out, output_.room());
  output_.filled(bytes);
  return bytes;
}

std::size_t Child::read_errors() {
  std::array<char, kErrorReadBytes> room;
  const std::size_t bytes = read_pipe(process_.err, room);
  errors_.add({room.data(), bytes});
  return bytes;
}

void Child::check_exit() {
  exit_ = process_.exit();
  if (exit_ && !exit_->is_success() && job_.exit_status_matters) throw_failure();
}

void Child::throw_failure() {
  for (int reads = 0; reads < kLastErrorReads && read_errors() > 0;) ++reads;
  errors_.finish();
  std::string details = errors_.tail();
  const std::string advice = advise_(details);
  if (!details.empty()) {
    details.insert(0, "; its standard error ended with:");
  } else if (exit_->status == 1) {
    details = "; if that is no failure, as with grep, add -D stream.non.zero.exit.is.failure=false";
  }
  throw Error(fmt::format("{} {}{}{}", title_, describe(*exit_), details, advice));
}

}  // namespace gpumr::streaming
