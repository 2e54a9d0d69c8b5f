target_sources(gpumr PRIVATE
  command.cpp completion.cpp count_commands.cpp help.cpp info_command.cpp job_options.cpp
  man_page.cpp process.cpp program.cpp streaming_command.cpp)
target_compile_definitions(gpumr PRIVATE GPUMR_VERSION="${PROJECT_VERSION}")

add_executable(gpumr_cli main.cpp)
target_link_libraries(gpumr_cli PRIVATE gpumr gpumr_builtin_gpu)
set_target_properties(gpumr_cli PROPERTIES
  OUTPUT_NAME gpumr RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
