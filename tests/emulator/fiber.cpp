// makecontext() starts a fiber. The compiler's own jumps switch to it after that, since
// swapcontext() makes a system call each time.
#include "gpumr/tests/emulator/fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>

#include "gpumr/tests/emulator/emulator.hpp"

namespace gpumr::emulator {
namespace {

// Not a power of two, or the tops of all stacks would share a few sets of the cache.
constexpr std::size_t kStackBytes = 128 * 1024 + 832;
constexpr std::size_t kStacksAtOnce = 256;

void* scheduler_registers[5];

[[gnu::noinline]] void jump(void** registers) { __builtin_longjmp(registers, 1); }

char* new_stack() {
  static char* stacks = nullptr;
  static std::size_t left = 0;
  if (left == 0) {
    left = kStacksAtOnce;
    void* pages = mmap(nullptr, left * kStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) violation("no memory for the threads' stacks");
    madvise(pages, left * kStackBytes, MADV_NOHUGEPAGE);
    stacks = static_cast<char*>(pages);
  }
  return stacks + --left * kStackBytes;
}

[[gnu::noinline]] void start(void (*main)()) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = new_stack();
  context.uc_stack.ss_size = kStackBytes;
  context.uc_link = nullptr;
  makecontext(&context, main, 0);
  setcontext(&context);
}

}  // namespace

Fiber::Fiber(void (*main)()) : main_(main) {}

void Fiber::resume() {
  if (__builtin_setjmp(scheduler_registers) != 0) return;
  if (started_) jump(registers_);
  started_ = true;
  start(main_);
}

void Fiber::pause() {
  if (__builtin_setjmp(registers_) == 0) jump(scheduler_registers);
}

}  // namespace gpumr::emulator
