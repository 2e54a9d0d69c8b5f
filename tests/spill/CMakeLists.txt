gpumr_suite(spill frame_test.cpp run_store_test.cpp)
