# A program that sees what an installation holds and no more: the listed headers, and the libraries as plain files.

set(installed ${CMAKE_CURRENT_BINARY_DIR}/installed)
file(REMOVE_RECURSE ${installed})
foreach(header ${TACET_INSTALLED_HEADERS})
  cmake_path(GET header PARENT_PATH folder)
  file(MAKE_DIRECTORY ${installed}/${folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${installed}/${header} SYMBOLIC)
  string(APPEND includes "#include \"${header}\"\n")
endforeach()
file(CONFIGURE OUTPUT every_header.h CONTENT "${includes}")

add_executable(library_tests released_test.cpp)
target_include_directories(library_tests PRIVATE ${installed} ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(library_tests PRIVATE TACET_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 TACET_INSTALLED_DIR="${installed}")
foreach(name capture proof queue store config)
  target_link_libraries(library_tests PRIVATE $<TARGET_FILE:tacet_${name}>)
endforeach()
target_link_libraries(library_tests PRIVATE OpenSSL::Crypto Threads::Threads nlohmann_json::nlohmann_json
                                            GTest::gtest_main)
set_target_properties(library_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
gtest_discover_tests(library_tests TEST_PREFIX library. DISCOVERY_TIMEOUT 60)
