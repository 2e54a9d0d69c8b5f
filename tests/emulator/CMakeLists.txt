# A stand-in for the CUDA runtime that runs kernels on the host. See docs/gpu.md.
if(NOT GPUMR_HAS_EMULATOR)
  return()
endif()

add_library(gpumr_emulator STATIC fiber.cpp grid.cpp memory.cpp runtime.cpp)
target_include_directories(gpumr_emulator PUBLIC include ${GPUMR_INCLUDE_DIR})
target_include_directories(gpumr_emulator SYSTEM PUBLIC ${GPUMR_RUNTIME_INCLUDE_DIR})
target_compile_definitions(gpumr_emulator PUBLIC GPUMR_EMULATED_GPU)
# Kernels read bytes as wider numbers, as nvcc lets them.
target_compile_options(gpumr_emulator PUBLIC -fno-strict-aliasing -Wno-unknown-pragmas PRIVATE -O1)
target_link_libraries(gpumr_emulator PUBLIC Threads::Threads)
# Sanitizers and shadow stacks would take a switch of stacks for a fault.
set_source_files_properties(fiber.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-sanitize=all;-fcf-protection=none")
