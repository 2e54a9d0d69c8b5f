target_sources(gpumr PRIVATE
  edited_ranges.cpp gpu_policy.cpp monitor.cpp run_job.cpp shuffle.cpp write_parts.cpp)
