# gpumr::cuda runs any job on a GPU.
if(GPUMR_HAS_CUDA)
  add_library(gpumr_cuda STATIC)
  add_library(gpumr::cuda ALIAS gpumr_cuda)
  target_link_libraries(gpumr_cuda PUBLIC gpumr CUDA::cudart_static PRIVATE fmt::fmt)
  set_target_properties(gpumr_cuda PROPERTIES UNITY_BUILD ${GPUMR_UNITY})
  target_compile_options(gpumr_cuda PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;--extended-lambda>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off>")
endif()

# gpumr_builtin_gpu defines builtin_gpu(), in every build.
add_library(gpumr_builtin_gpu STATIC)
if(GPUMR_HAS_CUDA)
  target_link_libraries(gpumr_builtin_gpu PUBLIC gpumr_cuda PRIVATE fmt::fmt)
else()
  target_link_libraries(gpumr_builtin_gpu PUBLIC gpumr)
  target_sources(gpumr_builtin_gpu PRIVATE no_gpu.cpp)
endif()

# gpumr_emulated_gpu is both of them on the host, for tests.
if(GPUMR_HAS_EMULATOR)
  add_library(gpumr_emulated_gpu STATIC)
  target_link_libraries(gpumr_emulated_gpu PUBLIC gpumr gpumr_emulator PRIVATE fmt::fmt)
  target_include_directories(gpumr_emulated_gpu SYSTEM PRIVATE ${GPUMR_THRUST_INCLUDE_DIR})
  target_compile_definitions(gpumr_emulated_gpu
    PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  set_target_properties(gpumr_emulated_gpu PROPERTIES
    UNITY_BUILD ${GPUMR_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  # Thrust's headers bind references to null. -O1 halves the time to compile.
  target_compile_options(gpumr_emulated_gpu PRIVATE -O1 -fno-sanitize=null)
endif()

gpumr_gpu_sources(gpumr_cuda
  algorithms.cu collector.cpp device.cpp device_run.cu gpu_backend.cpp lane.cpp line_finder.cu
  memory_plan.cpp merger.cpp shuffle.cu staging.cpp store.cu)
gpumr_gpu_sources(gpumr_builtin_gpu builtin_gpu.cu)
add_subdirectory(text)
