# `cmake --install` and `cpack`. Both give a folder that can be moved: it holds the shared libraries
# that gpumr needs, other than the C library, and refers to them by relative paths.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(gpumr_bundle_dir ${CMAKE_INSTALL_LIBDIR}/gpumr)
set(gpumr_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpumr)

# The program. The C++ runtime has a folder of its own, so that a user's job, which may come from a
# newer compiler, does not load it. A path that is only set at install time would be padded with
# empty entries until then, and those stand for the working folder.
file(RELATIVE_PATH gpumr_to_bundle
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gpumr)
set_target_properties(gpumr_cli PROPERTIES
  INSTALL_RPATH "$ORIGIN/${gpumr_to_bundle};$ORIGIN/${gpumr_to_bundle}/runtime"
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS gpumr_cli RUNTIME_DEPENDENCY_SET gpumr_libraries)
set(gpumr_cxx_runtime "^lib(stdc[+][+]|gcc_s)[.]")
install(RUNTIME_DEPENDENCY_SET gpumr_libraries DESTINATION ${gpumr_bundle_dir}
        PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread)[.]" ${gpumr_cxx_runtime})
install(RUNTIME_DEPENDENCY_SET gpumr_libraries DESTINATION ${gpumr_bundle_dir}/runtime
        PRE_INCLUDE_REGEXES ${gpumr_cxx_runtime} PRE_EXCLUDE_REGEXES .)

# Installs what `gpumr generate KIND` prints as FOLDER/NAME.
function(gpumr_install_generated kind folder name)
  set(file ${PROJECT_BINARY_DIR}/generated.${kind})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:gpumr_cli>\" generate ${kind}
                                OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()
gpumr_install_generated(man ${CMAKE_INSTALL_MANDIR}/man1 gpumr.1)
gpumr_install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions gpumr)
gpumr_install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _gpumr)
install(FILES LICENSE THIRD_PARTY_NOTICES.md host/text/chinese/jieba-license.txt TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

# The libraries, for find_package(gpumr).
install(TARGETS gpumr)
install(FILES host/api/gpumr.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpumr)
install(DIRECTORY kernels host cuda DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpumr
        FILES_MATCHING PATTERN *.hpp PATTERN *.cuh PATTERN gpumr.hpp EXCLUDE)
if(GPUMR_HAS_CUDA)
  install(TARGETS gpumr_cuda)
  get_target_property(gpumr_cuda_options gpumr_cuda INTERFACE_COMPILE_OPTIONS)
endif()

get_target_property(gpumr_fmt_library fmt::fmt LOCATION)
foreach(library ${gpumr_fmt_library} ${BZIP2_LIBRARY_RELEASE} ${GPUMR_CODECS_LINK_LIBRARIES})
  file(REAL_PATH ${library} library)
  install(FILES ${library} DESTINATION ${gpumr_bundle_dir})
  cmake_path(GET library FILENAME library)
  list(APPEND gpumr_bundled ${library})
endforeach()

configure_package_config_file(cmake/gpumrConfig.cmake.in gpumrConfig.cmake
  INSTALL_DESTINATION ${gpumr_config_dir} PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(gpumrConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpumrConfig.cmake ${PROJECT_BINARY_DIR}/gpumrConfigVersion.cmake
        DESTINATION ${gpumr_config_dir})

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME gpumr-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
include(CPack)
