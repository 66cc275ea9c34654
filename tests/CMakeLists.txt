find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(GoogleTest)

if(NOT TACET_SANITIZE)
  add_subdirectory(bench)
  tacet_use_precompiled_headers(tacet_headers bench)
endif()

# The tests spend their time in the product, so their own code is neither optimised nor instrumented. It is then
# compiled alike under both presets, and ccache does that once.
set(CMAKE_CXX_FLAGS_RELEASE "")
if(TACET_SANITIZE)
  set(CMAKE_CXX_FLAGS_DEBUG "")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${TACET_PLAIN_OPTIONS}" COMPILE_DEFINITIONS "")
endif()
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(tacet_test_support STATIC ${support_sources})
target_link_libraries(tacet_test_support PUBLIC tacet_ops GTest::gmock GTest::gtest PkgConfig::Httplib)
set_source_files_properties(support/sandbox.cpp PROPERTIES COMPILE_DEFINITIONS
  "TACET_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TACET_PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

# Each program again as PROGRAM-manual-clock, whose waits take no time. These are never installed.
foreach(program tacet tacet-hook)
  add_executable(${program}-manual-clock clock/manual_clock_program.cpp $<TARGET_OBJECTS:${program}>)
  # GoogleTest is for its definitions, which the precompiled header of this folder needs.
  target_link_libraries(${program}-manual-clock PRIVATE $<TARGET_PROPERTY:${program},LINK_LIBRARIES> GTest::gtest)
endforeach()

# One program a folder, from every source in it.
foreach(suite config store spool targets serve hook ops query mcp graphql ui proof transcript faults e2e fuzz
              limits accidents loss)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE tacet_test_support GTest::gtest_main)
  set_target_properties(${suite}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${suite}_tests tacet tacet-hook)
  gtest_discover_tests(${suite}_tests TEST_PREFIX ${suite}. DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endforeach()
target_sources(graphql_tests PRIVATE ui/ui_sandbox.cpp)
add_dependencies(serve_tests tacet-manual-clock)
add_dependencies(accidents_tests tacet-manual-clock tacet-hook-manual-clock)
add_dependencies(loss_tests tacet-manual-clock)
add_dependencies(limits_tests tacet-hook-manual-clock)

add_subdirectory(library)

if(NOT TACET_SANITIZE)
  target_compile_definitions(limits_tests PRIVATE TACET_CAP_MEMORY)
endif()

tacet_add_precompiled_headers(tacet_test_headers <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(tacet_test_headers PRIVATE GTest::gtest)
tacet_use_precompiled_headers(tacet_test_headers .)
