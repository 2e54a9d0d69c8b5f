find_package(ICU REQUIRED COMPONENTS uc)
find_file(GPUMR_WORD_BREAK_TEST WordBreakTest.txt PATHS /usr/share/unicode/auxiliary)

gpumr_suite(text
  count_keys.cpp random_jobs.cpp reference.cpp
  json_test.cpp keys_test.cpp limits_test.cpp options_test.cpp scan_test.cpp unicode_test.cpp)
target_link_libraries(text_tests PUBLIC ICU::uc nlohmann_json::nlohmann_json)
target_compile_definitions(text_tests PRIVATE GPUMR_WORD_BREAK_TEST="${GPUMR_WORD_BREAK_TEST}")
