gpumr_suite(base error_test.cpp machine_test.cpp)
