# The man pages and completions, which `tacet` writes from its own table of commands. They are made whenever it is
# linked, so whatever builds it can be installed. For the folder that defines that target.

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

if(CMAKE_CROSSCOMPILING)
  return()
endif()

set(manual ${PROJECT_BINARY_DIR}/manual)
set(tacet ${CMAKE_COMMAND} -E env HOME=${manual} CLAUDE_CONFIG_DIR=${manual} $<TARGET_FILE:tacet>)
add_custom_command(TARGET tacet POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manual}
  COMMAND ${tacet} manual ${manual}/man1
  COMMAND ${tacet} completions bash > ${manual}/tacet
  COMMAND ${tacet} completions zsh > ${manual}/_tacet
  COMMAND ${tacet} completions fish > ${manual}/tacet.fish)

install(DIRECTORY ${manual}/man1 TYPE MAN)
install(FILES ${manual}/tacet DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manual}/_tacet DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${manual}/tacet.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
