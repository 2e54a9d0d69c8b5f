gpumr_gpu_suite(engine scanner_test.cpp word_count_test.cpp words.cpp)

# The CPU backend's tests again, as on older processors.
set(program engine_gpu_test)
if(GPUMR_HAS_EMULATOR)
  set(program engine_emulated_test)
endif()
foreach(level baseline avx2)
  add_test(NAME engine_${level}
           COMMAND ${program} --gtest_brief=1 --gtest_filter=Scanner.*:*Random*/cpu)
  set_tests_properties(engine_${level} PROPERTIES ENVIRONMENT GPUMR_SIMD=${level})
endforeach()
