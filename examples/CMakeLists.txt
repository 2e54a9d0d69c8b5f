# Each example is built for the CPU. `cmake --build build --target gpu_examples` builds the same
# files with nvcc, for both backends.
set(examples word_count stations inverted_index join library_call)
foreach(name ${examples})
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE gpumr::gpumr)
endforeach()
