// Gathers what many threads send into large blocks on the device, and has one thread of its own map
// each while the next are filled.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "gpumr/cuda/finder.hpp"
#include "gpumr/cuda/lane.hpp"
#include "gpumr/cuda/memory_plan.hpp"

namespace gpumr::gpu {

class Staging {
 public:
  // It gets one call at a time.
  class Consumer {
   public:
    virtual ~Consumer() = default;

    // These wait for their work.
    virtual void map(const DeviceBlock& block) = 0;
    virtual void add(const RecordBatch& batch) = 0;
    // Leaves room for one block that is larger than planned, until it is called with 0.
    virtual void expect_oversized(std::size_t bytes) = 0;
  };

  Staging(Device& device, const MemoryPlan& plan, Consumer& consumer, Context& context);
  ~Staging();

  // Safe for many threads, each with its own lane. They wait while all blocks are full.
  void put(const Block& block, Lane& lane);
  void put(RunView records, Lane& lane);
  // Waits until all has been consumed, and frees the blocks.
  void drain();

 private:
  // Text fills it from the start and records from the end.
  struct Staged {
    DeviceArray<char> memory;
    std::size_t text_end = 0;
    std::size_t records_begin = 0;
    std::vector<Segment> segments;
    std::vector<BlockPart> parts;
    std::vector<RecordBatch> batches;
    std::map<const Lane*, Event> arrivals;  // after each lane's last copy
    unsigned writers = 0;

    bool empty() const { return parts.empty() && batches.empty(); }
    void open(Stream& stream, std::size_t bytes);
    char* place(const Block& block);
    char* place(RunView records);
  };

  template <class Input, class Bytes>
  void put(const Input& input, Bytes sent, std::size_t bytes, Lane& lane);
  Staged& block_with_room(std::size_t bytes, std::unique_lock<std::mutex>& lock);
  void consume(Staged& staged);
  void work();
  void fail();

  Consumer& consumer_;
  Context& context_;
  const std::size_t most_bytes_;
  Stream stream_;  // owns the blocks' memory
  std::mutex consumer_mutex_;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_work_;
  std::array<Staged, kDeviceBlocks> blocks_;
  std::size_t next_bytes_;
  std::size_t sealed_ = 0;  // these count blocks, which take the places in turn
  std::size_t consumed_ = 0;
  bool stopped_ = false;
  std::jthread thread_;  // last, so that it is joined first
};

}  // namespace gpumr::gpu
