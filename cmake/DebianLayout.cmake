# CPack runs this on the staged files, to put them as Debian expects them under /usr.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

file(GLOB pages "${share}/man/man1/*.1")
if(pages)
  execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
  # Debian's zsh looks in site-functions only under /usr/local.
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
endif()
file(COPY_FILE "${share}/doc/tacet/LICENSE" "${share}/doc/tacet/copyright")

foreach(example managed-settings.json gemini/settings.json copilot/tacet.json cursor/hooks.json opencode/tacet.js)
  file(READ "${share}/tacet/${example}" text)
  string(REPLACE "/usr/local/bin/" "/usr/bin/" text "${text}")
  file(WRITE "${share}/tacet/${example}" "${text}")
endforeach()
