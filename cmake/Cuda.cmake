# Finds nvcc and sets GPUMR_HAS_CUDA; finds the toolkit's headers and sets GPUMR_HAS_EMULATOR.

set(GPUMR_CUDA AUTO CACHE STRING "Build the GPU backend: AUTO, ON or OFF")
set_property(CACHE GPUMR_CUDA PROPERTY STRINGS AUTO ON OFF)
set(GPUMR_OLDEST_CUDA 12.0)  # the first with C++20
set(GPUMR_DEFAULT_ARCHITECTURE 90)

# Sets `result` to the newest architecture that `nvcc` knows for each card of this machine.
function(gpumr_local_architectures nvcc result)
  get_filename_component(folder ${nvcc} DIRECTORY)
  execute_process(COMMAND ${folder}/__nvcc_device_query
                  OUTPUT_VARIABLE cards RESULT_VARIABLE failed ERROR_QUIET)
  execute_process(COMMAND ${nvcc} --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" cards "${cards}")
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL ORDER DESCENDING)
  set(found "")
  foreach(card IN LISTS cards)
    foreach(architecture IN LISTS known)
      # The kernels need Volta's independent scheduling of threads.
      if(NOT failed AND architecture LESS_EQUAL card AND architecture GREATER_EQUAL 70)
        list(APPEND found ${architecture})
        break()
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES found)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Sets `result` to why there can be no GPU backend, or to nothing.
function(gpumr_find_nvcc result)
  if(SKBUILD)  # as ./run does, since the toolkit's installer leaves it off the PATH
    set(ENV{PATH} "$ENV{PATH}:/usr/local/cuda/bin")
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)  # look again next time
    set(${result} "no working nvcc is on PATH or in CUDACXX" PARENT_SCOPE)
    return()
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9.]+)" release "${banner}")
  if(NOT release OR CMAKE_MATCH_1 VERSION_LESS GPUMR_OLDEST_CUDA)
    set(${result} "${CMAKE_CUDA_COMPILER} is not nvcc ${GPUMR_OLDEST_CUDA} or newer" PARENT_SCOPE)
  endif()
endfunction()

set(GPUMR_HAS_CUDA OFF)
set(gpumr_cuda_problem "")
if(GPUMR_CUDA)
  gpumr_find_nvcc(gpumr_cuda_problem)
else()
  set(gpumr_cuda_problem "GPUMR_CUDA is OFF")
endif()

if(NOT gpumr_cuda_problem)
  set(GPUMR_HAS_CUDA ON)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    gpumr_local_architectures(${CMAKE_CUDA_COMPILER} gpumr_architectures)
    if(NOT gpumr_architectures)
      set(gpumr_architectures ${GPUMR_DEFAULT_ARCHITECTURE})
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${gpumr_architectures} CACHE STRING "GPUs to build for")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  # CMake before 3.25.2 knows no CUDA dialect 20, so gpumr::cuda passes the flag itself.
  set(CMAKE_CUDA_STANDARD_REQUIRED OFF)
  set(CMAKE_CUDA_STANDARD_DEFAULT "")
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
  if(GPUMR_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
  message(STATUS "gpumr: GPU backend for architectures ${CMAKE_CUDA_ARCHITECTURES}")
elseif(GPUMR_CUDA AND NOT GPUMR_CUDA STREQUAL "AUTO")
  message(FATAL_ERROR "GPUMR_CUDA is ON, but ${gpumr_cuda_problem}")
else()
  message(STATUS "gpumr: building for the CPU only: ${gpumr_cuda_problem}")
endif()

set(GPUMR_HAS_EMULATOR OFF)
if(GPUMR_BUILD_TESTS)
  find_path(GPUMR_THRUST_INCLUDE_DIR thrust/sort.h
            HINTS ${CUDAToolkit_INCLUDE_DIRS} PATHS /usr/local/cuda/include PATH_SUFFIXES cccl)
  find_path(GPUMR_RUNTIME_INCLUDE_DIR cuda_runtime_api.h
            HINTS ${CUDAToolkit_INCLUDE_DIRS} PATHS /usr/local/cuda/include)
  if(GPUMR_THRUST_INCLUDE_DIR AND GPUMR_RUNTIME_INCLUDE_DIR)
    set(GPUMR_HAS_EMULATOR ON)
  endif()
endif()

# Sets `result` to a file that includes `file` and has another suffix, for another compiler.
function(gpumr_wrap_source file folder suffix result)
  get_filename_component(file ${file} ABSOLUTE)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${file})
  set(wrapper ${PROJECT_BINARY_DIR}/${folder}/${name}${suffix})
  file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${file}\"\n")
  set(${result} ${wrapper} PARENT_SCOPE)
endfunction()

# gpumr_emulated_sources(TARGET FILE...) adds files, .cu too, for the C++ compiler.
function(gpumr_emulated_sources target)
  foreach(file IN LISTS ARGN)
    if(file MATCHES "\\.cu$")
      gpumr_wrap_source(${file} emulated .cpp file)
    endif()
    target_sources(${target} PRIVATE ${file})
  endforeach()
endfunction()

# gpumr_job_sources(TARGET NVCC|EMULATOR FILE...) adds C++ files that include <gpumr/gpumr.hpp>, so
# that their jobs get the GPU backend. It needs GPUMR_HAS_CUDA or GPUMR_HAS_EMULATOR.
function(gpumr_job_sources target kind)
  if(kind STREQUAL "EMULATOR")
    target_sources(${target} PRIVATE ${ARGN})
    target_link_libraries(${target} PRIVATE gpumr_emulated_gpu)
    return()
  endif()
  foreach(file IN LISTS ARGN)
    gpumr_wrap_source(${file} nvcc .cu wrapper)
    target_sources(${target} PRIVATE ${wrapper})
  endforeach()
  target_link_libraries(${target} PRIVATE gpumr_cuda)
endfunction()

# gpumr_gpu_sources(TARGET FILE...) adds files to TARGET, which is gpumr_cuda or gpumr_builtin_gpu,
# and to gpumr_emulated_gpu, as far as this build has them.
function(gpumr_gpu_sources target)
  if(GPUMR_HAS_CUDA)
    target_sources(${target} PRIVATE ${ARGN})
  endif()
  if(GPUMR_HAS_EMULATOR)
    gpumr_emulated_sources(gpumr_emulated_gpu ${ARGN})
  endif()
endfunction()
