find_path(GPUMR_JIEBA_DIR finalseg/prob_emit.py PATHS /usr/lib/python3/dist-packages/jieba
          NO_DEFAULT_PATH DOC "The folder of the jieba Python package, for its data")
set(jieba_data dict.txt finalseg/prob_start.py finalseg/prob_trans.py finalseg/prob_emit.py)
list(TRANSFORM jieba_data PREPEND ${GPUMR_JIEBA_DIR}/)
foreach(file IN LISTS jieba_data)
  if(NOT EXISTS ${file})
    message(FATAL_ERROR "The Chinese word list is built from jieba's data, but ${file} is missing. "
                        "Install the package python3-jieba, or run `pip install jieba` and set "
                        "GPUMR_JIEBA_DIR to the folder that holds its dict.txt.")
  endif()
endforeach()

# The same code compiles the built-in list and users' lists.
add_library(gpumr_word_lists OBJECT dictionary.cpp trie_builder.cpp word_list.cpp)
target_include_directories(gpumr_word_lists PUBLIC ${GPUMR_INCLUDE_DIR})
target_link_libraries(gpumr_word_lists PUBLIC fmt::fmt)

add_executable(make_chinese_data make_chinese_data.cpp ../../base/error.cpp)
target_link_libraries(make_chinese_data PRIVATE gpumr_word_lists)
set(chinese_data ${CMAKE_CURRENT_BINARY_DIR}/chinese_data.bin)
add_custom_command(OUTPUT ${chinese_data}
                   COMMAND make_chinese_data ${GPUMR_JIEBA_DIR} ${chinese_data}
                   DEPENDS make_chinese_data ${jieba_data} VERBATIM)

add_library(gpumr_chinese_data OBJECT built_in_data.cpp ${chinese_data})
target_include_directories(gpumr_chinese_data PRIVATE ${GPUMR_INCLUDE_DIR})
target_compile_definitions(gpumr_chinese_data PRIVATE GPUMR_CHINESE_DATA="${chinese_data}")
set_source_files_properties(built_in_data.cpp PROPERTIES OBJECT_DEPENDS ${chinese_data})

target_sources(gpumr PRIVATE segmenters.cpp suggested_frequency.cpp
               $<TARGET_OBJECTS:gpumr_word_lists> $<TARGET_OBJECTS:gpumr_chinese_data>)
