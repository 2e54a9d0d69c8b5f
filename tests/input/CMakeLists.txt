gpumr_suite(input blocks_test.cpp codecs_test.cpp input_files_test.cpp streams_test.cpp
            block_check.cpp)
