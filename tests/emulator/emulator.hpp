// Controls for the emulated GPU, and the hooks by which the backend runs on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

struct CUstream_st;

namespace gpumr::emulator {

using Stream = CUstream_st;

struct Settings {
  std::uint64_t seed = 1;  // orders the threads of a kernel
  int devices = 1;
  int multiprocessors = 2;
  std::size_t memory_bytes = std::size_t{1} << 30;
  // The runtime call, launch or allocation that fails, counted from 1 after configure(); 0 for
  // none.
  std::uint64_t failing_call = 0;
};

void configure(const Settings& settings);
// The calls that could have failed since configure().
std::uint64_t calls();
// Allocations, pinned ranges, streams and events that exist.
std::size_t live_resources();

// Reports what would be undefined on a card, and aborts.
[[noreturn]] void violation(const char* what);

// These two report failure through cudaGetLastError().
void launch(Stream* stream, unsigned blocks, unsigned threads, std::size_t parameter_bytes,
            std::function<void()> thread);
void enqueue(Stream* stream, std::function<void()> work);
// Tells that a pool hands out an allocation anew, of which only `bytes` may be used.
void recycle(Stream* stream, void* data, std::size_t bytes);

// The rest is for a kernel's threads.
struct Index {
  unsigned x = 0;
};
struct Place {
  Index thread;
  Index block;
  Index threads;
  Index blocks;
};
const Place& place();
void* shared_memory(const void* identity, std::size_t bytes);
// Lets any other thread run.
void yield();
void block_barrier();
// Waits for the lanes in `mask`, and returns the value that each brought, by lane.
const std::uint64_t* warp_exchange(unsigned mask, std::uint64_t value);
// Some of the lanes that are at this line, this one among them.
unsigned converged_lanes(int line);

}  // namespace gpumr::emulator
