# Apart from the suite, so that the segmenters are tested as they are optimised.
add_library(chinese_support STATIC plain_ik.cpp support.cpp)
target_link_libraries(chinese_support PUBLIC gpumr)

gpumr_suite(chinese cut_test.cpp ik_test.cpp jieba_test.cpp originals_test.cpp word_list_test.cpp)
target_link_libraries(chinese_tests PUBLIC chinese_support)

find_package(Python3 QUIET COMPONENTS Interpreter)
target_compile_definitions(chinese_tests PRIVATE GPUMR_JIEBA_DIR="${GPUMR_JIEBA_DIR}"
  GPUMR_PYTHON="$<$<BOOL:${Python3_FOUND}>:${Python3_EXECUTABLE}>")
