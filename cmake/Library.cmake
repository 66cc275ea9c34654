# The CMake package: tacet::capture and tacet::proof, and the libraries under them.

include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tacet)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tacet)

foreach(name config store queue capture proof)
  add_library(tacet::${name} ALIAS tacet_${name})
  set_target_properties(tacet_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS tacet_${name} EXPORT tacet INCLUDES DESTINATION ${headers})
endforeach()
target_compile_features(tacet_config INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
target_link_libraries(tacet_store INTERFACE $<INSTALL_INTERFACE:OpenSSL::Crypto>)

install(DIRECTORY config store spool hook DESTINATION ${headers} FILES_MATCHING PATTERN *.h
        PATTERN examples EXCLUDE PATTERN sample-session EXCLUDE PATTERN send EXCLUDE)
install(EXPORT tacet NAMESPACE tacet:: FILE tacetTargets.cmake DESTINATION ${package})
write_basic_package_version_file(tacetConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tacetConfig.cmake ${PROJECT_BINARY_DIR}/tacetConfigVersion.cmake DESTINATION ${package})

# For the linters. scripts/check-install builds it against each installation.
add_executable(record-event EXCLUDE_FROM_ALL config/examples/library/record_event.cpp)
target_link_libraries(record-event PRIVATE tacet::capture tacet::proof)
