add_library(tacet_bench_support STATIC history.cpp large_store.cpp report.cpp timing.cpp workbench.cpp)
target_link_libraries(tacet_bench_support PUBLIC tacet_ops tacet_test_support)
set_source_files_properties(workbench.cpp PROPERTIES COMPILE_DEFINITIONS
  "TACET_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";TACET_PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

add_executable(bench-floor floor.c)
add_executable(bench-peak-memory peak_memory.c)

# NAME_bench.cpp is all that `scripts/bench NAME` needs.
file(GLOB benchmarks CONFIGURE_DEPENDS *_bench.cpp)
foreach(source ${benchmarks})
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE tacet_bench_support)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${program} tacet tacet-hook bench-floor bench-peak-memory)
endforeach()

# The server's clients use epoll and speak TLS themselves.
add_library(tacet_bench_load STATIC load_client.cpp)
target_link_libraries(tacet_bench_load PUBLIC tacet_bench_support PRIVATE OpenSSL::SSL)
foreach(program serve_bench team_bench)
  target_link_libraries(${program} PRIVATE tacet_bench_load)
endforeach()
