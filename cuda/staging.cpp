#include "gpumr/cuda/staging.hpp"

#include <algorithm>

namespace gpumr::gpu {
namespace {

constexpr std::size_t kBatchAlignment = 256;

}  // namespace

void Staging::Staged::open(Stream& stream, std::size_t bytes) {
  if (memory.size() < bytes) {
    memory = {};
    memory = DeviceArray<char>(stream, bytes);
    stream.wait();  // other streams will write to it
  }
  text_end = 0;
  records_begin = memory.size();
}

char* Staging::Staged::place(const Block& block) {
  const auto begin = static_cast<std::uint32_t>(text_end);
  text_end += block.text.size();
  for (Segment segment : block.segments) {
    segment.block_offset += begin;
    segments.push_back(segment);
  }
  parts.push_back({begin, static_cast<std::uint32_t>(text_end), block.begins_mid_line,
                   block.ends_mid_line, block.end_offset});
  return memory.data() + begin;
}

char* Staging::Staged::place(RunView records) {
  records_begin = (records_begin - Lane::batch_bytes(records)) / kBatchAlignment * kBatchAlignment;
  batches.push_back(Lane::batch_at(memory.data() + records_begin, records));
  return memory.data() + records_begin;
}

Staging::Staging(Device& device, const MemoryPlan& plan, Consumer& consumer, Context& context)
    : consumer_(consumer),
      context_(context),
      most_bytes_(plan.device_block_bytes),
      stream_(device),
      next_bytes_(plan.first_device_block_bytes),
      thread_([this] { work(); }) {}

Staging::~Staging() {
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  has_work_.notify_one();
}

void Staging::put(const Block& block, Lane& lane) {
  put(block, block.text.view(), block.text.size(), lane);
}

void Staging::put(RunView records, Lane& lane) {
  put(records, records, Lane::batch_bytes(records) + kBatchAlignment, lane);
}

template <class Input, class Bytes>
void Staging::put(const Input& input, Bytes sent, std::size_t bytes, Lane& lane) try {
  if (bytes > most_bytes_) {
    const std::scoped_lock turn(consumer_mutex_);
    consumer_.expect_oversized(bytes);
    Staged alone;
    alone.open(stream_, bytes);
    lane.send(alone.place(input), sent);
    lane.stream().wait();
    consume(alone);
    return consumer_.expect_oversized(0);
  }

  std::unique_lock lock(mutex_);
  Staged& staged = block_with_room(bytes, lock);
  Event& arrival = staged.arrivals.try_emplace(&lane, stream_.device()).first->second;
  char* to = staged.place(input);
  ++staged.writers;
  lock.unlock();
  lane.send(to, sent);
  arrival.record(lane.stream());
  lock.lock();
  if (--staged.writers == 0 && consumed_ < sealed_) has_work_.notify_one();
} catch (...) {
  fail();
  throw;
}

// Blocks double from the first size on, so that a small input of unknown size takes little memory.
Staging::Staged& Staging::block_with_room(std::size_t bytes, std::unique_lock<std::mutex>& lock) {
  for (;;) {
    has_room_.wait(lock, [&] { return stopped_ || sealed_ - consumed_ < blocks_.size(); });
    if (stopped_) context_.rethrow_failure();
    Staged& staged = blocks_[sealed_ % blocks_.size()];
    if (staged.empty()) staged.open(stream_, std::max(next_bytes_, bytes));
    if (bytes <= staged.records_begin - staged.text_end) return staged;
    ++sealed_;
    next_bytes_ = std::min(2 * staged.memory.size(), most_bytes_);
    has_work_.notify_one();
  }
}

void Staging::drain() {
  std::unique_lock lock(mutex_);
  if (sealed_ - consumed_ < blocks_.size() && !blocks_[sealed_ % blocks_.size()].empty()) ++sealed_;
  has_work_.notify_one();
  has_room_.wait(lock, [&] { return stopped_ || consumed_ == sealed_; });
  if (stopped_) context_.rethrow_failure();
  for (Staged& staged : blocks_) staged.memory = {};
}

void Staging::consume(Staged& staged) {
  for (const auto& [lane, arrival] : staged.arrivals) arrival.wait();
  if (!staged.parts.empty()) {
    consumer_.map({staged.memory.data(), static_cast<std::uint32_t>(staged.text_end),
                   staged.segments, staged.parts});
  }
  for (const RecordBatch& batch : staged.batches) consumer_.add(batch);
  staged.segments.clear();
  staged.parts.clear();
  staged.batches.clear();
}

void Staging::work() try {
  for (std::unique_lock lock(mutex_);;) {
    Staged& staged = blocks_[consumed_ % blocks_.size()];
    has_work_.wait(lock, [&] { return stopped_ || (consumed_ < sealed_ && staged.writers == 0); });
    if (stopped_) return;
    lock.unlock();
    {
      const std::scoped_lock turn(consumer_mutex_);
      consume(staged);
    }
    lock.lock();
    ++consumed_;
    has_room_.notify_all();
  }
} catch (...) {
  fail();
}

void Staging::fail() {
  context_.fail(std::current_exception());
  const std::scoped_lock lock(mutex_);
  stopped_ = true;
  has_room_.notify_all();
  has_work_.notify_one();
}

}  // namespace gpumr::gpu
