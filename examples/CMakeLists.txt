# Each example is built for the CPU. `cmake --build build --target gpu_examples` builds the same
# files with nvcc, for both backends.
set(examples word_count stations inverted_index join library_call)
foreach(name ${examples})
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE gpumr::gpumr)
endforeach()

list(REMOVE_ITEM examples library_call)
if(GPUMR_HAS_EMULATOR)  # for the tests
  foreach(name ${examples})
    add_executable(${name}_emulated)
    gpumr_job_sources(${name}_emulated EMULATOR ${name}.cpp)
    target_compile_options(${name}_emulated PRIVATE -O0)
  endforeach()
endif()

if(GPUMR_HAS_CUDA)
  add_custom_target(gpu_examples)
  foreach(name ${examples})
    add_executable(${name}_gpu EXCLUDE_FROM_ALL)
    gpumr_job_sources(${name}_gpu NVCC ${name}.cpp)
    add_dependencies(gpu_examples ${name}_gpu)
  endforeach()
endif()
