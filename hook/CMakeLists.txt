add_library(tacet_capture STATIC
  call_mapping.cpp
  change_records.cpp
  clients/claude_code/client.cpp
  clients/claude_code/outcome.cpp
  clients/claude_code/payload.cpp
  history.cpp
  input.cpp
  mapping.cpp
  notice.cpp
  observations.cpp
  payload.cpp
  process.cpp
  recorder.cpp
  shell_arguments.cpp
  shell_risk.cpp
  shell_sql.cpp
  shell_words.cpp
  tools.cpp
  trace.cpp
  trace_file.cpp
  worker.cpp
  worktree/baseline.cpp
  worktree/file_view.cpp
  worktree/git.cpp
  worktree/head_moves.cpp
  worktree/repository.cpp
  worktree/scan.cpp
  worktree/turn_watch.cpp)
target_link_libraries(tacet_capture PUBLIC tacet_queue)

# What the hook links decides its speed: loading shared libraries costs more than all its work.
add_executable(tacet-hook main.cpp)
target_link_libraries(tacet-hook PRIVATE tacet_capture)
if(TACET_STATIC_HOOK)
  find_library(TACET_STATIC_CRYPTO libcrypto.a REQUIRED)
  target_link_libraries(tacet-hook PRIVATE tacet_store ${TACET_STATIC_CRYPTO})
  target_link_options(tacet-hook PRIVATE -static LINKER:--gc-sections)
else()
  target_link_libraries(tacet-hook PRIVATE tacet_store OpenSSL::Crypto)
endif()
install(TARGETS tacet-hook)
