# The package `gpumr`. pip builds it through pyproject.toml. In any other build, the target
# gpumr_python makes it importable from the folder python/ of the build.
if(SKBUILD)
  set(GPUMR_PYTHON ON)
else()
  option(GPUMR_PYTHON "Build the Python package for Python_EXECUTABLE, which must have nanobind" OFF)
endif()
if(NOT GPUMR_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(gpumr_python NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK
  native/job.cpp native/module.cpp native/shares.cpp native/text_column.cpp native/text_source.cpp)
target_link_libraries(gpumr_python PRIVATE gpumr gpumr_builtin_gpu)
target_compile_definitions(gpumr_python PRIVATE GPUMR_VERSION="${PROJECT_VERSION}")
# Keeps the static CUDA runtime apart from any other in the process.
target_link_options(gpumr_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/gpumr)
set_target_properties(gpumr_python PROPERTIES
  OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD "${GPUMR_UNITY}")
add_dependencies(gpumr_python gpumr_cli)
if(TARGET gpumr_bench)
  add_dependencies(gpumr_bench gpumr_python)
endif()

if(SKBUILD)
  install(TARGETS gpumr_python LIBRARY DESTINATION gpumr COMPONENT python)
  install(TARGETS gpumr_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gpumr gpumr/*)
  list(REMOVE_ITEM sources __pycache__)
  foreach(name ${sources})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gpumr/${name} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
