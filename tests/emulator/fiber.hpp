// A stack of its own on which a kernel's thread runs until it chooses to pause.
#pragma once

namespace gpumr::emulator {

// Fibers are never destroyed, and only one runs at a time.
class Fiber {
 public:
  // `main` starts at the first resume(), and must not return.
  explicit Fiber(void (*main)());
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  void resume();
  // On the fiber: returns from resume().
  void pause();

 private:
  void (*main_)();
  void* registers_[5] = {};
  bool started_ = false;
};

}  // namespace gpumr::emulator
