find_package(CLI11 2.1 REQUIRED)

add_library(tacet_ops STATIC
  cli/command.cpp
  cli/dispatch.cpp
  cli/moment.cpp
  cli/terminal.cpp
  proof/verify_command.cpp
  query/catalog.cpp
  query/gap_text.cpp
  query/session_json.cpp
  query/sessions_command.cpp
  query/show_command.cpp
  query/timeline.cpp
  query/who.cpp
  query/who_command.cpp
  settle/settle.cpp
  settle/settle_command.cpp
)
target_link_libraries(tacet_ops PUBLIC tacet_capture tacet_store OpenSSL::Crypto Threads::Threads
                                PRIVATE CLI11::CLI11)

add_executable(tacet cli/main.cpp)
target_link_libraries(tacet PRIVATE tacet_ops)
install(TARGETS tacet)
