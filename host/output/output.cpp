#include "gpumr/host/output/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <climits>

#include "gpumr/host/base/folder.hpp"
#include "gpumr/host/input/stored_file.hpp"
#include "gpumr/host/output/output_folder.hpp"

namespace gpumr {
namespace {

class StandardOutput final : public Output {
 public:
  explicit StandardOutput(const Cancel& cancel)
      : file_(File::duplicate(STDOUT_FILENO, "standard output")), cancel_(cancel) {
    const FileStatus status = status_of(file_.fd(), file_.name());
    if (S_ISFIFO(status.st_mode)) {
      enlarge_pipe(file_.fd());
      // Opened anew, since O_NONBLOCK on the inherited descriptor would reach other processes.
      Descriptor own(open("/proc/self/fd/1", O_WRONLY | O_NONBLOCK | O_CLOEXEC));
      if (own) {
        file_ = File(std::move(own), file_.name());
        return;
      }
    }
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(file_.fd()) != 0) {
      most_write_bytes_ = PIPE_BUF;
    }
  }

  std::unique_ptr<PartWriter> open_part(int /*part*/) override {
    return std::make_unique<Writer>(*this);
  }
  bool takes_parts_at_once() const override { return false; }
  void commit(int /*parts*/) override { file_.close(); }

 private:
  class Writer final : public PartWriter {
   public:
    explicit Writer(const StandardOutput& output) : output_(output) {}

    void write(std::string_view bytes) override {
      while (!bytes.empty()) {
        const std::string_view some = bytes.substr(0, output_.most_write_bytes_);
        output_.file_.write(some, output_.cancel_);
        bytes.remove_prefix(some.size());
      }
    }
    void close() override {}

   private:
    const StandardOutput& output_;
  };

  File file_;
  const Cancel& cancel_;
  // What a descriptor that poll(2) calls ready takes without blocking, deaf to a cancel.
  std::size_t most_write_bytes_ = std::string_view::npos;
};

}  // namespace

std::unique_ptr<Output> open_output(std::string part_prefix, Context& context) {
  if (context.options().output == "-") return std::make_unique<StandardOutput>(context.cancel());
  return open_output_folder(std::move(part_prefix), context);
}

}  // namespace gpumr
