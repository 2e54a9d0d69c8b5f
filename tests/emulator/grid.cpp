#include "gpumr/tests/emulator/grid.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <deque>
#include <memory>
#include <new>
#include <random>
#include <vector>

#include "gpumr/tests/emulator/emulator.hpp"
#include "gpumr/tests/emulator/fiber.hpp"
#include "gpumr/tests/emulator/memory.hpp"

namespace gpumr::emulator {
namespace {

constexpr unsigned kLanes = 32;
constexpr unsigned kResidentBlocks = 3;
constexpr std::size_t kMostSharedBytes = 48 * 1024;
constexpr std::align_val_t kSharedAlignment{128};

struct Block;
void thread_main();

struct Thread {
  Fiber fiber{thread_main};
  Place place;
  Block* block = nullptr;
  unsigned awaited_lanes = 0;  // in warp_exchange()
  int line = 0;                // in converged_lanes(), until `converged` is set
  unsigned converged = 0;
  std::array<std::uint64_t, kLanes> received{};

  unsigned lane() const { return place.thread.x % kLanes; }
};

struct Warp {
  unsigned waiting = 0;
  std::array<std::uint64_t, kLanes> brought{};
};

struct SharedObject {
  struct Free {
    void operator()(void* data) const { operator delete(data, kSharedAlignment); }
  };
  const void* identity;
  std::unique_ptr<void, Free> data;
};

// A place for one resident block after another.
struct Block {
  std::deque<Thread> threads;
  std::array<Warp, kLanes> warps;
  std::vector<Thread*> at_barrier;
  std::vector<SharedObject> shared;
  std::size_t shared_bytes = 0;
  unsigned alive = 0;

  Thread& neighbour(const Thread& thread, unsigned lane) {
    return threads[thread.place.thread.x - thread.lane() + lane];
  }
};

struct Scheduler {
  std::array<Block, kResidentBlocks> blocks;
  std::vector<Thread*> runnable;
  std::minstd_rand random;
  const std::function<void()>* kernel = nullptr;
  Thread* current = nullptr;
};

Scheduler& scheduler() {
  static auto* const instance = new Scheduler;
  return *instance;
}

Thread& current() {
  if (scheduler().current == nullptr) violation("device code called from the host");
  return *scheduler().current;
}

void wake(Thread& thread) { scheduler().runnable.push_back(&thread); }

// Threads that have ended count as having arrived.
void open_barrier_if_full(Block& block) {
  if (block.at_barrier.size() != block.alive) return;
  for (Thread* thread : block.at_barrier) wake(*thread);
  block.at_barrier.clear();
}

void thread_main() {
  for (Thread& thread = current();; thread.fiber.pause()) {
    (*scheduler().kernel)();
    --thread.block->alive;
    open_barrier_if_full(*thread.block);
  }
}

void start_block(Block& block, unsigned index, unsigned blocks, unsigned threads) {
  block.shared.clear();
  block.shared_bytes = 0;
  block.alive = threads;
  while (block.threads.size() < threads) block.threads.emplace_back().block = &block;
  for (unsigned at = 0; at < threads; ++at) {
    block.threads[at].place = {{at}, {index}, {threads}, {blocks}};
    wake(block.threads[at]);
  }
}

}  // namespace

void seed_threads(std::uint64_t seed) { scheduler().random.seed(seed); }

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel) {
  Scheduler& all = scheduler();
  all.kernel = &kernel;
  const unsigned first = all.random() % blocks;
  unsigned started = 0;
  const auto start_next = [&](Block& block) {
    if (started < blocks) start_block(block, (first + started++) % blocks, blocks, threads);
  };
  for (Block& block : all.blocks) start_next(block);
  while (!all.runnable.empty()) {
    std::swap(all.runnable[all.random() % all.runnable.size()], all.runnable.back());
    all.current = all.runnable.back();
    all.runnable.pop_back();
    all.current->fiber.resume();
    if (all.current->block->alive == 0) start_next(*all.current->block);
  }
  all.current = nullptr;
  for (const Block& block : all.blocks) {
    if (block.alive != 0) violation("threads wait for others that never arrive");
  }
}

const Place& place() { return current().place; }

void* shared_memory(const void* identity, std::size_t bytes) {
  Block& block = *current().block;
  for (const SharedObject& object : block.shared) {
    if (object.identity == identity) return object.data.get();
  }
  block.shared_bytes += bytes;
  if (block.shared_bytes > kMostSharedBytes) violation("over 48 KiB of shared memory");
  void* data = std::memset(operator new(bytes, kSharedAlignment), kPoison, bytes);
  block.shared.push_back({identity, std::unique_ptr<void, SharedObject::Free>(data)});
  return data;
}

void yield() {
  Thread& thread = current();
  if (scheduler().runnable.empty()) return;
  wake(thread);
  thread.fiber.pause();
}

void block_barrier() {
  Thread& thread = current();
  thread.block->at_barrier.push_back(&thread);
  open_barrier_if_full(*thread.block);
  thread.fiber.pause();
}

const std::uint64_t* warp_exchange(unsigned mask, std::uint64_t value) {
  Thread& thread = current();
  Block& block = *thread.block;
  Warp& warp = block.warps[thread.place.thread.x / kLanes];
  if ((mask >> thread.lane() & 1) == 0) violation("a lane is not in its own mask");
  warp.brought[thread.lane()] = value;
  warp.waiting |= 1U << thread.lane();
  thread.awaited_lanes = mask;
  bool complete = (warp.waiting & mask) == mask;
  for (unsigned rest = mask; complete && rest != 0; rest &= rest - 1) {
    complete = block.neighbour(thread, std::countr_zero(rest)).awaited_lanes == mask;
  }
  if (complete) {
    warp.waiting &= ~mask;
    for (unsigned rest = mask; rest != 0; rest &= rest - 1) {
      Thread& other = block.neighbour(thread, std::countr_zero(rest));
      other.received = warp.brought;
      wake(other);
    }
  }
  thread.fiber.pause();
  return thread.received.data();
}

unsigned converged_lanes(int line) {
  Thread& thread = current();
  thread.line = line;
  yield();
  if (thread.line == 0) return thread.converged;
  const unsigned lanes =
      std::min(kLanes, thread.place.threads.x - (thread.place.thread.x - thread.lane()));
  unsigned mask = 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    if (thread.block->neighbour(thread, lane).line == line) mask |= 1U << lane;
  }
  for (unsigned rest = mask; rest != 0; rest &= rest - 1) {
    Thread& other = thread.block->neighbour(thread, std::countr_zero(rest));
    other.line = 0;
    other.converged = mask;
  }
  return mask;
}

}  // namespace gpumr::emulator
