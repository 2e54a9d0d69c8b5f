target_sources(gpumr PRIVATE
  edited_ranges.cpp gpu_policy.cpp monitor.cpp run_job.cpp shuffle.cpp stats_file.cpp write_parts.cpp)
