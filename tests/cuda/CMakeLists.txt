gpumr_gpu_suite(cuda counts_test.cpp policy_test.cpp support.cpp)
gpumr_gpu_job_suite(cuda_jobs jobs_test.cpp)
# These need a device of a known size, that fails on demand.
if(GPUMR_HAS_EMULATOR)
  gpumr_test_objects(cuda_emulator_tests failures_test.cpp memory_test.cpp)
  target_link_libraries(cuda_emulated_test PRIVATE cuda_emulator_tests)
endif()
