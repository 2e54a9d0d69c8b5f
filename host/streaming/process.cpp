#include "gpumr/host/streaming/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "gpumr/host/base/error.hpp"

namespace gpumr::streaming {
namespace {

constexpr std::chrono::milliseconds kShortSleep{1};
// For a trap to clean up in.
constexpr int kGraceSleeps = 200;
// A program that was just copied is busy while another thread's child, not yet past its exec, holds
// the descriptor that wrote it.
constexpr int kBusySleeps = 2000;

// Returns the child's end.
Descriptor make_pipe(Descriptor& ours, bool we_write, std::size_t bytes) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw SystemError("pipe", "create", errno);
  ours = Descriptor(ends[we_write ? 1 : 0]);
  fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  if (bytes > 0) fcntl(ours.get(), F_SETPIPE_SZ, static_cast<int>(bytes));
  return Descriptor(ends[we_write ? 0 : 1]);
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// The child has no signal blocked or ignored, whatever this process has. It has no terminal
// either: reading one from the background would stop it, and the job with it, for good.
struct SpawnSettings {
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};

  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }
};

}  // namespace

Process::Process(const Launch& launch) {
  const auto check = [&](int code) {
    if (code != 0) throw SystemError(launch.arguments[0], "start", code);
  };
  const Descriptor streams[] = {make_pipe(in, true, launch.pipe_bytes),
                                make_pipe(out, false, launch.pipe_bytes), make_pipe(err, false, 0)};
  SpawnSettings settings;
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    check(posix_spawn_file_actions_adddup2(&settings.actions, streams[fd].get(), fd));
  }
  check(posix_spawn_file_actions_addchdir_np(&settings.actions, launch.folder.c_str()));
  const std::vector<char*> arguments = pointers_to(launch.arguments);
  const std::vector<char*> environment = pointers_to(launch.environment);
  for (int sleeps = 0;; ++sleeps) {
    const int code = posix_spawn(&pid_, arguments[0], &settings.actions, &settings.attributes,
                                 arguments.data(), environment.data());
    if (code == 0) break;
    if (code != ETXTBSY || sleeps == kBusySleeps) check(code);
    std::this_thread::sleep_for(kShortSleep);
  }
  exited_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
}

// The process is reaped last, so that its number cannot come to mean another group.
Process::~Process() {
  kill(-pid_, SIGTERM);
  for (int sleeps = 0; sleeps < kGraceSleeps && !exit(); ++sleeps) {
    std::this_thread::sleep_for(kShortSleep);
  }
  kill(-pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

std::optional<Exit> Process::exit() const {
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return Exit{.status = -1};
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? Exit{.status = info.si_status}
                                    : Exit{.signal = info.si_status};
}

}  // namespace gpumr::streaming
