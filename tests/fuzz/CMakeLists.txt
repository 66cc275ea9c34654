add_executable(tacet-fuzz entry.cpp targets.cpp)
target_link_libraries(tacet-fuzz PRIVATE tacet_ops)
target_link_options(tacet-fuzz PRIVATE -fsanitize=fuzzer)
