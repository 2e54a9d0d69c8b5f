cmake_minimum_required(VERSION 3.22)
project(gpumr VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "GPU-accelerated MapReduce with Hadoop's exact output")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Settings)
include(Dependencies)
include(Cuda)
include(Unity)

add_subdirectory(host)
if(GPUMR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
