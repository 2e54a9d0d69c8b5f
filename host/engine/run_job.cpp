#include "gpumr/host/engine/run_job.hpp"

#include <unistd.h>

#include <cerrno>

#include "gpumr/host/engine/monitor.hpp"
#include "gpumr/host/engine/stats_file.hpp"

namespace gpumr {
namespace {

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
  const StatsFile stats(options);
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

}  // namespace gpumr
