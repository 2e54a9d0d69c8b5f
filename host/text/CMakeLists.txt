find_package(ICU REQUIRED COMPONENTS uc)

add_executable(make_unicode_tables make_unicode_tables.cpp)
target_include_directories(make_unicode_tables PRIVATE ${GPUMR_INCLUDE_DIR})
target_link_libraries(make_unicode_tables PRIVATE ICU::uc fmt::fmt)
set(unicode_tables ${CMAKE_CURRENT_BINARY_DIR}/unicode_tables.cpp)
add_custom_command(OUTPUT ${unicode_tables} COMMAND make_unicode_tables ${unicode_tables}
                   DEPENDS make_unicode_tables)
# `gpumr` is declared in another folder, and sees the command only through a target.
add_custom_target(gpumr_unicode_tables DEPENDS ${unicode_tables})
add_dependencies(gpumr gpumr_unicode_tables)

target_sources(gpumr PRIVATE ${unicode_tables}
  key_finder.cpp key_plan.cpp key_rules.cpp key_syntax.cpp pass_chain.cpp stitcher.cpp stop_list.cpp)

add_subdirectory(chinese)
