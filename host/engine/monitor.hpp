// Watches a running job for the user at the terminal.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <thread>

#include "gpumr/host/base/context.hpp"

namespace gpumr {

// While it lives, it draws the progress bar if the options ask for one. For a command that writes
// to a pipe, it also ends the job as soon as the pipe's reader has gone.
class Monitor {
 public:
  explicit Monitor(Context& context);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

 private:
  void watch(bool watches_pipe);
  void draw(const std::string& line);
  void hide();

  Context& context_;
  std::mutex mutex_;
  bool drawn_ = false;
  bool hidden_ = false;
  std::atomic<bool> writing_ = false;
  Cancel stop_;
  std::jthread thread_;
};

void print_summary(const Report& report);

}  // namespace gpumr
