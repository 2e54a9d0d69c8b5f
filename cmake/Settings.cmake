# Options, compiler flags and the include root.

include(CMakeDependentOption)
option(GPUMR_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(GPUMR_BUILD_BENCH "Offer the target gpumr_bench" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(GPUMR_INSTALL "Offer installing and cpack" ${PROJECT_IS_TOP_LEVEL}
                       "NOT SKBUILD" OFF)
# A compiler cache does better file by file.
cmake_dependent_option(GPUMR_UNITY "Compile each folder as one unit" ON
                       "NOT CMAKE_CXX_COMPILER_LAUNCHER" OFF)
option(GPUMR_WERROR "Treat warnings as errors" OFF)
option(GPUMR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GPUMR_FUZZ "Build the libFuzzer targets, which need Clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Inside another project, only what that project links is built.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    set(GPUMR_CUDA OFF)
  endif()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Fused multiply-add would change sums from machine to machine. Users' jobs get this option too.
set(GPUMR_SAME_SUMS $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
# Aggregates are written with only the fields that differ from their defaults.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
                    ${GPUMR_SAME_SUMS})
if(GPUMR_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()
if(GPUMR_SANITIZE)
  # AddressSanitizer reports most of what `null` and `vptr` would, and they are slow to compile.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address,undefined;-fno-sanitize=null,vptr>"
                      $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-recover=all>)
  add_link_options(-fsanitize=address,undefined)
endif()
if(GPUMR_FUZZ)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

# Headers are included as "gpumr/FOLDER/NAME", as they are once installed, so that they cannot clash
# with a user's own `host/` or with the toolkit's `cuda/`.
set(GPUMR_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${GPUMR_INCLUDE_DIR}/gpumr)
foreach(folder kernels host cuda tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${GPUMR_INCLUDE_DIR}/gpumr/${folder} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/host/api/gpumr.hpp ${GPUMR_INCLUDE_DIR}/gpumr/gpumr.hpp
     SYMBOLIC)
