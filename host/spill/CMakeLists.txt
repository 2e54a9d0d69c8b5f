target_sources(gpumr PRIVATE frame.cpp run_store.cpp scratch_file.cpp stored_run.cpp)
