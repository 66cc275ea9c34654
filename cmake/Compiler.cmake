set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The hook finds `tacet` beside its own executable, in the build tree too.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# -O3 measures no faster here, and takes longer to compile.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
                                  CCACHE_SLOPPINESS=pch_defines,time_macros
                                  ${CCACHE_PROGRAM})
endif()

# Unoptimised objects are large, and slow for the default linker. What is shipped is linked by that one.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold TACET_HAS_MOLD)
if(TACET_HAS_MOLD)
  add_link_options($<$<NOT:$<CONFIG:Release>>:-fuse-ld=mold>)
endif()

# Records are built with designated initializers that leave optional members out.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 and 13 raise these inside std::optional and std::string when optimising.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-maybe-uninitialized> -Wno-restrict)
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -Wno-stringop-overflow")
endif()
if(TACET_WERROR)
  add_compile_options(-Werror)
endif()
if(TACET_SANITIZE)
  get_directory_property(TACET_PLAIN_OPTIONS COMPILE_OPTIONS)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  # Inline checks double the compile time. A null pointer still faults, and the address sanitizer reports it.
  add_compile_options(-fno-sanitize=null,vptr,alignment
                      $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # Relocating the sanitizers' tables would take a third of each start.
  add_link_options(-fsanitize=address,undefined $<$<PLATFORM_ID:Linux>:-no-pie>)
endif()
if(TACET_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
endif()
