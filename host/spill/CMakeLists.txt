target_sources(gpumr PRIVATE
  frame.cpp merged_runs.cpp run_store.cpp scratch_file.cpp spool.cpp stored_run.cpp)
