#include "gpumr/host/engine/run_job.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "gpumr/host/engine/monitor.hpp"

namespace gpumr {
namespace {

// Opened before the job, so that a bad path costs no work, but changed only after it.
class StatsFile {
 public:
  explicit StatsFile(const std::string& path) {
    // Opened by name, a stream that goes to a file would lose what it has written there.
    is_stream_ = path == "-" || path == "/dev/stdout" || path == "/dev/stderr";
    if (is_stream_) {
      file_ = File::duplicate(path == "/dev/stderr" ? STDERR_FILENO : STDOUT_FILENO, path);
    } else if (!path.empty()) {
      is_new_ = ::access(path.c_str(), F_OK) != 0;
      file_ = File::open(path, O_WRONLY | O_CREAT);
    }
  }
  StatsFile(const StatsFile&) = delete;
  StatsFile& operator=(const StatsFile&) = delete;
  ~StatsFile() {
    if (file_ && is_new_) ::unlink(file_.name().c_str());
  }

  void write(const Report& report) {
    if (!file_) return;
    if (!is_stream_ && ::ftruncate(file_.fd(), 0) != 0 && errno != EINVAL) {
      throw SystemError(file_.name(), "write", errno);
    }
    file_.write(to_json(report), Cancel());
    file_.close();
  }

 private:
  bool is_stream_ = false;
  bool is_new_ = false;
  File file_;
};

// A scratch folder that cannot work should not wait for the first spill to say so.
void check_temp_dir(const std::string& folder) {
  if (!folder.empty() && ::access((folder + "/").c_str(), W_OK | X_OK) != 0) {
    throw SystemError(folder, "use it as --temp-dir", errno);
  }
}

}  // namespace

Report run_job(const Options& options, const std::function<void(Context&)>& work) {
  Context context(options);
  check_temp_dir(options.temp_dir);
  StatsFile stats(options.stats);
  try {
    const Monitor monitor(context);
    work(context);
  } catch (const Cancelled&) {
    context.rethrow_failure();
    throw;
  }
  // The output is committed. Whoever ran a merge again after a failure would count its input twice.
  Report report;
  try {
    report = context.finish();
    stats.write(report);
    if (options.progress) print_summary(report);
  } catch (const std::exception& error) {
    report.notices.push_back(std::string("the result is complete, but its report is not: ") +
                             error.what());
  }
  return report;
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

}  // namespace gpumr
