# `gpumr_bench` builds all that `python -m bench` runs.
add_custom_target(gpumr_bench)

find_package(ICU REQUIRED COMPONENTS uc)
add_executable(generate corpora/generate.cpp)
target_link_libraries(generate PRIVATE Threads::Threads)
add_executable(icu_count icu_count.cpp)
target_link_libraries(icu_count PRIVATE ICU::uc)
add_dependencies(gpumr_bench gpumr_cli generate icu_count word_count stations)

if(GPUMR_HAS_CUDA)
  foreach(name gpu_floor gpu_map)
    add_executable(${name} ${name}.cu)
    target_link_libraries(${name} PRIVATE gpumr_cuda)
    add_dependencies(gpumr_bench ${name})
  endforeach()
endif()
