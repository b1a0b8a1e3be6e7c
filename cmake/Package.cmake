# `cmake --install`, and the packages. Every path in them is relative, so a prefix can be moved. The
# directories are fixed, since the host finds its plugins relative to its own path.

install(TARGETS davit RUNTIME DESTINATION bin)
configure_file(host/cli/kubectl-davit bin/kubectl-davit COPYONLY)
install(PROGRAMS host/cli/kubectl-davit DESTINATION bin)
install(TARGETS plugin_sandbox plugin_router plugin_pvcscaling plugin_sidecar plugin_nodeagent plugin_operator
        LIBRARY DESTINATION lib/davit/plugins)
install(TARGETS manager RUNTIME DESTINATION libexec/davit)
install(DIRECTORY deploy/ DESTINATION share/davit/deploy)
install(FILES LICENSE DESTINATION share/doc/davit RENAME copyright)
install(FILES host/cli/completions/davit.bash DESTINATION share/bash-completion/completions RENAME davit)
install(FILES host/cli/completions/davit.zsh DESTINATION share/zsh/vendor-completions RENAME _davit)
install(FILES host/cli/completions/davit.fish DESTINATION share/fish/vendor_completions.d)

# The SDK, as source.
install(DIRECTORY sdk/include/ DESTINATION include)
install(DIRECTORY sdk/src sdk/testing sdk/schemas sdk/cmake DESTINATION share/davit/sdk
        PATTERN CMakeLists.txt EXCLUDE PATTERN *.in EXCLUDE)
install(TARGETS davit_testing_client LIBRARY DESTINATION lib/davit)
install(PROGRAMS scripts/control-plane scripts/download-kubernetes scripts/kubernetes-programs
        DESTINATION libexec/davit)
install(FILES scripts/ports.bash DESTINATION libexec/davit)

include(CMakePackageConfigHelpers)

# Writes under `root` the files by which others find the SDK. The three directories may begin with ${prefix}.
function(davit_describe_sdk root include_dir sdk_dir script_dir)
  configure_file(sdk/cmake/davit-config.cmake.in "${root}/lib/cmake/davit/davit-config.cmake" @ONLY)
  write_basic_package_version_file("${root}/lib/cmake/davit/davit-config-version.cmake" COMPATIBILITY SameMajorVersion)
  configure_file(sdk/cmake/davit.pc.in "${root}/share/pkgconfig/davit.pc" @ONLY)

  # The SDK and the testing library are each one file, which compiles several times faster than their parts.
  set(whole_sdk ${davit_core_sources} ${davit_sdk_sources})
  list(TRANSFORM davit_testing_sources PREPEND testing/ OUTPUT_VARIABLE whole_testing)
  foreach(part IN ITEMS sdk testing)
    list(TRANSFORM whole_${part} REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
    string(JOIN "" lines ${lines})
    file(CONFIGURE OUTPUT "${root}/share/davit/${part}.cpp" CONTENT "${lines}")
  endforeach()
endfunction()

# The build directory serves as a prefix too.
davit_describe_sdk("${PROJECT_BINARY_DIR}"
  "${PROJECT_SOURCE_DIR}/sdk/include" "${PROJECT_SOURCE_DIR}/sdk" "${PROJECT_SOURCE_DIR}/scripts")
davit_describe_sdk("${PROJECT_BINARY_DIR}/to-install"
  "\${prefix}/include" "\${prefix}/share/davit/sdk" "\${prefix}/libexec/davit")
install(DIRECTORY "${PROJECT_BINARY_DIR}/to-install/" DESTINATION .)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The davit maintainers")
set(CPACK_PACKAGE_DESCRIPTION "It runs controllers and webhooks as plugins in one small process.
This package has the host, its plugins, and the SDK for writing more.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "davit-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
# Crash reports take the names of functions from the symbol tables.
set(CPACK_STRIP_FILES OFF)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates")
# What a plugin's author needs, and then its tests.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, cmake, make, rapidjson-dev, libgmock-dev, curl, openssl")
include(CPack)
