find_package(ICU REQUIRED COMPONENTS uc)
find_file(GPUMR_WORD_BREAK_TEST WordBreakTest.txt PATHS /usr/share/unicode/auxiliary)

# These run on whichever backend the program's map_blocks() uses.
gpumr_test_objects(key_tests
  count_keys.cpp random_jobs.cpp reference.cpp fragments_test.cpp keys_test.cpp)
target_link_libraries(key_tests PUBLIC chinese_support ICU::uc nlohmann_json::nlohmann_json)

gpumr_test_objects(text_tests
  map_on_cpu.cpp json_test.cpp limits_test.cpp options_test.cpp scan_test.cpp unicode_test.cpp)
target_compile_definitions(text_tests PRIVATE GPUMR_WORD_BREAK_TEST="${GPUMR_WORD_BREAK_TEST}")
gpumr_test_program(text_test text_tests key_tests)

function(gpumr_key_test_program name library)
  gpumr_test_objects(${name}s map_on_gpu.cpp)
  target_link_libraries(${name}s PUBLIC ${library})
  gpumr_test_program(${name} ${name}s key_tests)
endfunction()
if(GPUMR_HAS_EMULATOR)
  gpumr_key_test_program(text_emulated_test gpumr_emulated_gpu)
endif()
if(GPUMR_HAS_CUDA)
  gpumr_key_test_program(text_gpu_test gpumr_builtin_gpu)
endif()
