#include "gpumr/host/cli/process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <new>
#include <system_error>

#include "gpumr/host/cli/help.hpp"

namespace gpumr::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsage = 2;
constexpr int kSignalled = 128;

std::atomic<int> received_signal = 0;

void on_signal(int signal) {
  received_signal = signal;
  signal_cancel().request();
}

// A closed standard stream would give its number to the next file that is opened. Opened the wrong
// way round, it still fails when it is used.
void reserve_standard_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void catch_signals() {
  signal_cancel();  // a handler cannot create it
  struct sigaction action{};
  action.sa_handler = on_signal;  // without SA_RESTART, so that a blocked write returns
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    sigaction(signal, nullptr, &before);
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  // These become errors of the write that caused them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int complain(const char* message, int status) {
  std::fprintf(stderr, "gpumr: %s\n", message);
  return status;
}

void run_or_help(const Command& command, std::span<const std::string> words) {
  try {
    for (const std::string& notice : command.run(command, words).notices)
      complain(notice.c_str(), 0);
  } catch (const HelpWanted&) {
    print(help_text(command));
  }
}

}  // namespace

Cancel& signal_cancel() {
  static Cancel cancel = [] {
    reserve_standard_streams();
    return Cancel();
  }();
  return cancel;
}

int run_command(const Command& command, std::span<const std::string> words) noexcept {
  try {
    catch_signals();
    run_or_help(command, words);
    return 0;
  } catch (const ClosedPipe&) {
    return kSignalled + SIGPIPE;
  } catch (const UsageError& error) {
    std::fprintf(stderr, "gpumr: %s (see `%s --help`)\n", error.what(), command.name.c_str());
    return kUsage;
  } catch (const std::bad_alloc&) {
    return complain("out of memory; set --memory to less than the system will give", kFailure);
  } catch (const std::exception& error) {
    // A signal also reaches child processes, whose failure may come first.
    if (received_signal != 0) return complain("interrupted", kSignalled + received_signal);
    const auto* system = dynamic_cast<const std::system_error*>(&error);
    if (system != nullptr && system->code() == std::errc::resource_unavailable_try_again) {
      return complain("the system will start no more threads; lower --threads", kFailure);
    }
    return complain(error.what(), kFailure);
  } catch (...) {
    return complain("the job threw something that is no std::exception", kFailure);
  }
}

void print(std::string_view text) {
  File::duplicate(STDOUT_FILENO, "standard output").write(text, signal_cancel());
}

}  // namespace gpumr::cli
