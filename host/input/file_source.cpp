#include "gpumr/host/input/file_source.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <deque>

#include "gpumr/host/input/formats.hpp"
#include "gpumr/host/input/plain_file.hpp"
#include "gpumr/host/input/reservation.hpp"
#include "gpumr/host/input/text_stream.hpp"

namespace gpumr {
namespace {

// Offsets within a block have 32 bits.
constexpr std::size_t kMostSpaceBytes = kGiB;
// The files' names may take the memory budget divided by this.
constexpr std::size_t kFileListShare = 3;
constexpr std::size_t kHeapOverheadBytes = 16;

// Leaves most descriptors to the output, spills and child processes.
std::size_t most_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::max<std::size_t>(limit.rlim_cur / 4, 1);
}

// Joins pieces into a block. Only the end of a file may be followed by another piece.
class BlockBuilder {
 public:
  BlockBuilder(std::span<char> space, Block& block)
      : room_(space.first(std::min(space.size(), kMostSpaceBytes))), block_(block) {
    block.text = {};
    block.segments.clear();
    block.storage.reset();
  }

  bool empty() const { return block_.segments.empty(); }
  bool wants_more() const { return empty() || room_.size() > 1; }
  std::span<char> room() const { return room_; }
  void close() {
    if (!empty()) room_ = {};
  }

  // Unless the block is empty, the piece lies at the start of room().
  void add(Piece piece, std::uint32_t file) {
    if (piece.text.empty()) return;
    const char last = piece.text.back();
    const std::size_t bytes = piece.text.size() + (last == '\n' ? 0 : 1);
    char* text = piece.text.data();
    text[bytes - 1] = '\n';
    if (piece.storage && bytes <= room_.size()) {
      text = static_cast<char*>(std::memcpy(room_.data(), text, bytes));
      piece.storage.reset();
    }
    if (empty()) {
      block_.text = {text, 0};
      block_.begins_mid_line = piece.begins_mid_line;
    }
    block_.segments.push_back({piece.offset, static_cast<std::uint32_t>(block_.text.size()), file});
    block_.text = {block_.text.data(), block_.text.size() + bytes};
    block_.ends_mid_line = !piece.ends_file && !is_line_end(last);
    block_.end_offset = piece.offset + piece.text.size();
    block_.storage = std::move(piece.storage);
    room_ = piece.ends_file && !block_.storage ? room_.subspan(text + bytes - room_.data())
                                               : std::span<char>();
  }

 private:
  std::span<char> room_;
  Block& block_;
};

// Some reading to do on one file. With neither `plain` nor `stream`, the file is still to be
// opened.
struct Task {
  std::uint32_t file = 0;
  std::shared_ptr<PlainFile> plain;
  PlainFile::Split split;             // once it is claimed
  std::optional<std::uint64_t> tail;  // in place of a split
  std::unique_ptr<TextStream> stream;
  std::size_t awaited_bytes = 0;  // of the decoders' share
};

// A thread takes a task under the lock, reads without it, and hands back what remains of the task.
// Files are opened only when no open one has work, so there are about as many as busy threads.
class FileSource final : public BlockSource {
 public:
  FileSource(std::vector<InputFile> files, const CutRule& rule, Context& context)
      : files_(std::move(files)), rule_(rule), context_(context) {
    names_.reserve(files_.size());
    std::size_t bytes = 0;
    for (const InputFile& file : files_) {
      names_.push_back(display_name(file.path));
      bytes += sizeof(file) + sizeof(std::string) + 2 * (file.path.size() + kHeapOverheadBytes);
    }
    context.memory().require(bytes, kFileListShare,
                             fmt::format("the list of {} input files", files_.size()));
    list_lease_ = Lease(context.memory(), bytes);
  }

  bool next(std::span<char> space, Block& block) override {
    BlockBuilder builder(space, block);
    while (builder.wants_more()) {
      std::optional<Task> task = take(builder);
      if (!task) break;
      try {
        task = perform(std::move(*task), builder);
      } catch (...) {
        hand_back(std::nullopt);
        throw;
      }
      if (task) builder.close();
      hand_back(std::move(task));
    }
    return !builder.empty();
  }

  const FileNames& file_names() const override { return names_; }

  std::optional<std::uint64_t> expected_bytes() const override {
    const std::optional<InputSize> size = estimate_size(files_);
    return size ? std::optional(size->text_bytes) : std::nullopt;
  }

 private:
  // A block that holds text already takes only the start of a file, and never waits for it.
  std::optional<Task> take(const BlockBuilder& builder) {
    for (std::unique_lock lock(mutex_);;) {
      context_.cancel().check();
      std::optional<Task> task;
      if (ready_.empty() && starved_.empty()) {
        if (next_file_ == files_.size() && busy_ == 0) return std::nullopt;
        if (next_file_ < files_.size() && busy_ < most_open_) task = Task{.file = next_file_++};
      } else if (builder.empty()) {
        task = ready_.empty() ? take_starved() : take_ready(builder.room().size());
      }
      if (task) ++busy_;
      if (task || !builder.empty()) return task;
      changed_.wait_for(lock, std::chrono::milliseconds(kRetryMilliseconds));
    }
  }

  Task take_ready(std::size_t room_bytes) {
    Task& first = ready_.front();
    if (first.plain && !first.tail) {
      first.split = first.plain->claim(room_bytes);
      if (first.plain->has_splits()) return {first.file, first.plain, first.split};
    }
    return pop(ready_);
  }

  std::optional<Task> take_starved() {
    MemoryBudget& memory = context_.memory();
    const std::size_t free_bytes =
        memory.limit() / MemoryBudget::kDecoderShare - memory.reserved(MemoryBudget::kDecoderShare);
    if (starved_.front().awaited_bytes > free_bytes) return std::nullopt;
    return pop(starved_);
  }

  static Task pop(std::deque<Task>& tasks) {
    Task task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }

  void hand_back(std::optional<Task> rest) {
    const std::scoped_lock lock(mutex_);
    --busy_;
    if (rest && rest->awaited_bytes > 0) {
      starved_.push_back(std::move(*rest));
    } else if (rest && (rest->stream || rest->tail)) {
      // Work that only one thread can do comes first.
      ready_.push_front(std::move(*rest));
      changed_.notify_one();
    } else {
      if (rest) ready_.push_back(std::move(*rest));
      changed_.notify_all();
    }
  }

  // Each of these returns what remains to be done.
  std::optional<Task> perform(Task task, BlockBuilder& builder) {
    if (task.stream) return read_stream(std::move(task), builder);
    if (!task.plain) return open(task.file, builder);
    if (task.tail) {
      builder.add(task.plain->read_tail(*task.tail), task.file);
      return std::nullopt;
    }
    auto [piece, tail] = task.plain->read(task.split, builder.room());
    builder.add(std::move(piece), task.file);
    task.tail = tail;
    return tail ? std::optional(std::move(task)) : std::nullopt;
  }

  std::optional<Task> open(std::uint32_t index, BlockBuilder& builder) {
    const InputFile& input = files_[index];
    const std::string& encoding = context_.options().encoding;
    StoredFile file(input.path);
    const std::span<char> room = builder.room();
    const bool fits = input.begin == 0 && file.size() <= input.end && file.size() < room.size() &&
                      file.size() <= rule_.max_record_bytes;
    const std::string head = fits ? "" : file.head();
    if (fits) file.read_exactly(room.first(file.size()), 0);
    const std::string_view bytes = fits ? std::string_view(room.data(), file.size()) : head;

    if (file.size() == 0 || !(input.is_verbatim ? codec_of(bytes, file.name()) == Codec::none
                                                : is_plain_text(bytes, file.name(), encoding))) {
      if (input.begin > 0 || input.end == 0) return std::nullopt;
      auto stream = std::make_unique<TextStream>(std::move(file), encoding,
                                                 &context_.progress().input_bytes, context_);
      return read_stream({.file = index, .stream = std::move(stream)}, builder);
    }
    file.mark_read();
    const std::size_t text_begin =
        !input.is_verbatim && bytes.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0;
    if (fits) {
      context_.progress().input_bytes += bytes.size();
      const std::span<char> text = room.first(bytes.size() - text_begin);
      if (text_begin > 0) std::memmove(text.data(), text.data() + text_begin, text.size());
      builder.add({.text = text, .offset = text_begin, .ends_file = true}, index);
      return std::nullopt;
    }
    auto plain = std::make_shared<PlainFile>(std::move(file), text_begin, input, rule_, context_);
    if (!plain->has_splits()) return std::nullopt;
    return Task{.file = index, .plain = std::move(plain)};
  }

  std::optional<Task> read_stream(Task task, BlockBuilder& builder) {
    task.awaited_bytes = 0;
    try {
      Piece piece = task.stream->read_records(builder.room(), rule_);
      if (piece.text.empty() && !piece.ends_file && builder.empty()) {
        piece = task.stream->read_record(rule_);
      }
      const bool ends_file = piece.ends_file;
      builder.add(std::move(piece), task.file);
      if (ends_file) return std::nullopt;
    } catch (const DecoderMustWait& wait) {
      task.awaited_bytes = wait.bytes;
    }
    return task;
  }

  const std::vector<InputFile> files_;
  const CutRule rule_;
  Context& context_;
  FileNames names_;
  Lease list_lease_;
  const std::size_t most_open_ = most_open_files();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint32_t next_file_ = 0;
  std::size_t busy_ = 0;  // tasks that threads hold
  std::deque<Task> ready_;
  std::deque<Task> starved_;  // streams whose decoders wait for memory
};

}  // namespace

std::unique_ptr<BlockSource> make_file_source(std::vector<InputFile> files, const CutRule& rule,
                                              Context& context) {
  return std::make_unique<FileSource>(std::move(files), rule, context);
}

std::string read_whole_file(const std::string& path, Context& context) {
  TextStream stream(StoredFile(path), "", nullptr, context);
  std::string text;
  for (;;) {
    try {
      const std::string_view bytes = stream.text().peek(1);
      if (bytes.empty()) return text;
      if (text.size() + bytes.size() > kMaxLineBytes) {
        throw Error(fmt::format("{}: holds more than the limit of {} for a word list",
                                printable(display_name(path)), readable_size(kMaxLineBytes)));
      }
      text += bytes;
      stream.text().skip(bytes.size());
    } catch (const DecoderMustWait&) {
      context.cancel().poll({}, kRetryMilliseconds);
    }
  }
}

}  // namespace gpumr
