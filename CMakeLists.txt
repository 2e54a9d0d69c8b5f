cmake_minimum_required(VERSION 3.22)
project(gpumr VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "GPU-accelerated MapReduce with Hadoop's exact output")

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/Unity.cmake)

add_subdirectory(host)
if(GPUMR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(GPUMR_INSTALL)
  include(cmake/Install.cmake)
endif()
