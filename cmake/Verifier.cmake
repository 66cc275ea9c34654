# verify.html: one static file, which holds scripts/verify-bundle.js and the page around it.

set(verifier_folder ${PROJECT_SOURCE_DIR}/ops/ui/verifier)
file(READ ${verifier_folder}/style.css verifier_style)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${verifier_folder}/style.css)

# Each comes after those that it requires.
set(verifier_scripts "")
foreach(script ../../../scripts/verify-bundle.js elements.js sessions.js verdict.js report.js page.js)
  get_filename_component(script ${script} ABSOLUTE BASE_DIR ${verifier_folder})
  get_filename_component(script_name ${script} NAME)
  file(READ ${script} script_text)
  string(REPLACE "#!/usr/bin/env node\n" "" script_text "${script_text}")
  string(APPEND verifier_scripts "\ndefine('${script_name}', (module, require) => {\n${script_text}});\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
endforeach()

configure_file(${verifier_folder}/verify.html.in ${PROJECT_BINARY_DIR}/share/tacet/verify.html @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/share/tacet/verify.html DESTINATION ${CMAKE_INSTALL_DATADIR}/tacet)
