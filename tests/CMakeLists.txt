find_package(GTest REQUIRED)

add_library(gpumr_test_support STATIC support/scratch.cpp)
target_link_libraries(gpumr_test_support PUBLIC gpumr GTest::gtest GTest::gmock fmt::fmt)
target_compile_definitions(gpumr_test_support PRIVATE GPUMR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# A suite's files compile as one unit and unoptimised, since GoogleTest's headers cost more to
# compile than the tests do to run. So names at file scope must differ within a suite.
function(gpumr_test_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC gpumr_test_support)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# A test program from objects and libraries. Tests named Slow* run only under `ctest -C slow`.
function(gpumr_test_program name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 --gtest_filter=-*.Slow*)
  add_test(NAME ${name}_slow COMMAND ${name} --gtest_filter=*.Slow* CONFIGURATIONS slow)
endfunction()

# gpumr_suite(NAME FILE...) makes the program NAME_test.
function(gpumr_suite name)
  gpumr_test_objects(${name}_tests ${ARGN})
  gpumr_test_program(${name}_test ${name}_tests)
endfunction()

# gpumr_pytest(NAME FILE) runs a file of Python tests against this build.
find_program(GPUMR_PYTEST NAMES pytest pytest-3 REQUIRED)
function(gpumr_pytest name file)
  get_filename_component(file ${file} ABSOLUTE)
  add_test(NAME ${name} COMMAND ${GPUMR_PYTEST} -q ${file})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "GPUMR_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endfunction()

# gpumr_gpu_suite(NAME FILE...) compiles tests that need no CUDA header once, and makes
# NAME_emulated_test and NAME_gpu_test of them, as far as this build can. Tests start with
# GPUMR_SKIP_WITHOUT_GPU() (tests/support/gpu.hpp).
function(gpumr_gpu_suite name)
  gpumr_test_objects(${name}_tests ${ARGN})
  if(GPUMR_HAS_EMULATOR)
    gpumr_test_program(${name}_emulated_test ${name}_tests gpumr_emulated_gpu)
  endif()
  if(GPUMR_HAS_CUDA OR NOT GPUMR_HAS_EMULATOR)
    gpumr_test_program(${name}_gpu_test ${name}_tests gpumr_builtin_gpu)
  endif()
endfunction()

# Adds each test_NAME.py of the current folder as the test PREFIX_NAME.
function(gpumr_pytest_folder prefix)
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    string(REPLACE test_ ${prefix}_ name ${name})
    gpumr_pytest(${name} ${file})
  endforeach()
endfunction()

# gpumr_gpu_job_suite(NAME FILE...) is the same for tests that define jobs, which are compiled for
# the emulator and by nvcc. The second is slow, so it is left to the target `gpu_tests`.
add_custom_target(gpu_tests)
function(gpumr_gpu_job_suite name)
  if(GPUMR_HAS_EMULATOR)
    gpumr_test_objects(${name}_emulated_tests)
    gpumr_job_sources(${name}_emulated_tests EMULATOR ${ARGN})
    gpumr_test_program(${name}_emulated_test ${name}_emulated_tests gpumr_emulated_gpu)
  endif()
  if(GPUMR_HAS_CUDA)
    add_executable(${name}_gpu_test EXCLUDE_FROM_ALL)
    gpumr_job_sources(${name}_gpu_test NVCC ${ARGN})
    target_link_libraries(${name}_gpu_test
      PRIVATE gpumr_builtin_gpu gpumr_test_support GTest::gtest_main)
    set_target_properties(${name}_gpu_test PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(gpu_tests ${name}_gpu_test)
  endif()
endfunction()

foreach(folder emulator base input output spill cuda engine jobs text chinese cli streaming install python)
  add_subdirectory(${folder})
endforeach()
if(GPUMR_FUZZ)
  add_subdirectory(fuzz)
endif()
