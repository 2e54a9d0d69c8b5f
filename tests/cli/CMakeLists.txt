if(GPUMR_HAS_EMULATOR)
  add_executable(gpumr-emulated ${PROJECT_SOURCE_DIR}/host/cli/main.cpp)
  target_link_libraries(gpumr-emulated PRIVATE gpumr gpumr_emulated_gpu)
  set_target_properties(gpumr-emulated PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

find_program(GPUMR_PYTEST NAMES pytest pytest-3 REQUIRED)
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE test_ cli_ name ${name})
  add_test(NAME ${name} COMMAND ${GPUMR_PYTEST} -q ${file})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "GPUMR_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
