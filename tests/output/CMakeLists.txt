gpumr_suite(output output_test.cpp)
