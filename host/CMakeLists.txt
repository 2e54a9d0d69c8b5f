add_library(gpumr STATIC)
add_library(gpumr::gpumr ALIAS gpumr)
target_compile_features(gpumr PUBLIC cxx_std_20)
target_compile_options(gpumr INTERFACE ${GPUMR_SAME_SUMS})
target_include_directories(gpumr
  PUBLIC $<BUILD_INTERFACE:${GPUMR_INCLUDE_DIR}>
  PRIVATE ${GPUMR_HIGHWAY_INCLUDE_DIR} ${GPUMR_XXHASH_INCLUDE_DIR} ${GPUMR_CODECS_INCLUDE_DIRS})
target_link_libraries(gpumr
  PUBLIC Threads::Threads
  PRIVATE fmt::fmt BZip2::BZip2 ${GPUMR_CODECS_LINK_LIBRARIES}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# One folder a concern. Each adds its sources to `gpumr`.
foreach(folder base backend cpu input output text spill engine count streaming cli api)
  add_subdirectory(${folder})
endforeach()

if(GPUMR_UNITY)
  gpumr_compile_by_folder(gpumr)
endif()
