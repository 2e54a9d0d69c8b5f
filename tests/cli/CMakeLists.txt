if(GPUMR_HAS_EMULATOR)
  add_executable(gpumr-emulated ${PROJECT_SOURCE_DIR}/host/cli/main.cpp)
  target_link_libraries(gpumr-emulated PRIVATE gpumr gpumr_emulated_gpu)
  set_target_properties(gpumr-emulated PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

# The sanitizers interpose the same calls.
if(NOT GPUMR_SANITIZE)
  add_library(fault_shim MODULE fault_shim.cpp)
  target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(fault_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

gpumr_pytest_folder(cli)
