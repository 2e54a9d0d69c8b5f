#include "gpumr/host/engine/stats_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "gpumr/host/base/cancel.hpp"
#include "gpumr/host/base/folder.hpp"
#include "gpumr/host/input/stored_file.hpp"
#include "gpumr/host/output/staging.hpp"

namespace gpumr {
namespace {

// Opened by name, a stream that goes to a file would lose what it has written there.
int stream_of(const FileStatus& file) {
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_as(fd, file)) return fd;
  }
  return -1;
}

bool holds_stats(const std::string& path) {
  std::string head = StoredFile(path).head();
  std::erase_if(head, [](char c) { return c == ' ' || c == '\n'; });
  return head.starts_with(R"({"backend":)");
}

bool lies_within(const std::string& path, const std::string& folder) {
  const auto real = [](const std::string& name) {
    std::error_code ignored;
    const auto whole = std::filesystem::absolute(name, ignored);
    return join_path(std::filesystem::weakly_canonical(whole, ignored).native(), "");
  };
  const std::string outer = real(folder);
  return outer.size() > 1 && real(path).starts_with(outer);
}

std::string to_json(const Report& report) {
  const nlohmann::ordered_json json = {{"backend", report.backend},
                                       {"backend_reason", report.backend_reason},
                                       {"threads", report.threads},
                                       {"input_files", report.input_files},
                                       {"input_bytes", report.input_bytes},
                                       {"map_output_records", report.map_output_records},
                                       {"reduce_output_records", report.reduce_output_records},
                                       {"spilled_bytes", report.spilled_bytes},
                                       {"peak_memory_bytes", report.peak_memory_bytes},
                                       {"peak_gpu_memory_bytes", report.peak_gpu_memory_bytes},
                                       {"seconds", report.seconds},
                                       {"counters", report.counters},
                                       {"notices", report.notices}};
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

StatsFile::StatsFile(const Options& options) : path_(options.stats) {
  if (path_.empty()) return;
  const auto status = path_ == "-" ? std::nullopt : status_of(path_);
  stream_ = path_ == "-" ? STDOUT_FILENO : status ? stream_of(*status) : -1;
  if (stream_ >= 0) return;
  if (options.output != "-" && lies_within(path_, options.output)) {
    throw UsageError(
        fmt::format("--stats: {} is in the output folder, which holds only results; put it beside",
                    printable(path_)));
  }
  if (path_.ends_with('/') || (status && S_ISDIR(status->st_mode))) {
    throw SystemError(path_, "write statistics there", EISDIR);
  }
  if (::access((status ? path_ : parent_of(path_) + '/').c_str(), W_OK) != 0) {
    throw SystemError(path_, status ? "write" : "create", errno);
  }
  // `--stats a.txt b.txt` is what a user types who takes it for a flag.
  if (status && S_ISREG(status->st_mode) && status->st_size > 0 && !holds_stats(path_)) {
    throw Error(fmt::format(
        "{}: --stats replaces only earlier statistics; name a new file for them, or remove it",
        printable(path_)));
  }
}

void StatsFile::write(const Report& report) const {
  if (path_.empty()) return;
  // Not retried after a signal, which must end the wait for a named pipe's reader.
  Descriptor opened(stream_ >= 0
                        ? fcntl(stream_, F_DUPFD_CLOEXEC, 0)
                        : ::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!opened) throw SystemError(path_, "write", errno);
  File file(std::move(opened), path_);
  file.write(to_json(report), Cancel());
  file.close();
}

}  // namespace gpumr
