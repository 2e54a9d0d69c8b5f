gpumr_gpu_suite(cuda counts_test.cpp support.cpp)
gpumr_gpu_job_suite(cuda_jobs jobs_test.cpp)
# Only the emulator can fail on demand.
if(GPUMR_HAS_EMULATOR)
  gpumr_test_objects(cuda_failure_tests failures_test.cpp)
  target_link_libraries(cuda_emulated_test PRIVATE cuda_failure_tests)
endif()
