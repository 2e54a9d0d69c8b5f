# gpumr_compile_by_folder(TARGET) compiles the target's files of each folder as one unit, in a
# fraction of the time. So names at file scope must differ within a folder. A file that defines a
# macro is still compiled alone.
function(gpumr_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(IS_PREFIX CMAKE_CURRENT_SOURCE_DIR ${source} is_written_by_hand)
    if(is_written_by_hand)
      file(STRINGS ${source} macros REGEX "^#define ")
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME folder)
      if(NOT macros)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
      endif()
    endif()
  endforeach()
endfunction()
