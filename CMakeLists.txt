cmake_minimum_required(VERSION 3.22)
project(tacet VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "A privacy-minimizing evidence recorder for AI coding agents")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CMakeDependentOption)
include(GNUInstallDirs)
option(BUILD_TESTING "Build the tests" ON)
option(TACET_WERROR "Treat warnings as errors" OFF)
option(TACET_UNITY "Compile each library as one source, which is faster from cold and slower after one edit" ON)
option(TACET_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
cmake_dependent_option(TACET_FUZZ "Also instrument for libFuzzer, which needs Clang" OFF TACET_SANITIZE OFF)
cmake_dependent_option(TACET_STATIC_HOOK "Link tacet-hook statically, which makes it start several times faster"
                       ON "CMAKE_SYSTEM_NAME STREQUAL Linux;NOT TACET_SANITIZE" OFF)

include(cmake/Compiler.cmake)
include(cmake/Precompiled.cmake)

find_package(OpenSSL 3 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_UNITY_BUILD ${TACET_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_subdirectory(config)
add_subdirectory(store)
add_subdirectory(spool)
add_subdirectory(hook)
add_subdirectory(ops)
set(CMAKE_UNITY_BUILD OFF)
include(cmake/Library.cmake)
include(cmake/Packages.cmake)

get_directory_property(product_folders SUBDIRECTORIES)
tacet_add_precompiled_headers(tacet_headers)
tacet_use_precompiled_headers(tacet_headers ${product_folders} store/proof)

if(TACET_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
