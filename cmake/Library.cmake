# The CMake package: tacet::capture and tacet::proof, and the libraries under them.

include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tacet)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tacet)

foreach(name config store queue capture proof)
  add_library(tacet::${name} ALIAS tacet_${name})
  set_target_properties(tacet_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS tacet_${name} EXPORT tacet INCLUDES DESTINATION ${headers})
endforeach()
target_compile_features(tacet_config INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
target_link_libraries(tacet_store INTERFACE $<INSTALL_INTERFACE:OpenSSL::Crypto>)

# A header that was once released keeps its path and its declarations, so add one only with its entry in
# docs/reference/library.md. These may include only each other. tests/library checks all of that.
set(TACET_INSTALLED_HEADERS
  config/config_file.h config/delivery.h config/endpoint.h config/joining.h config/login_name.h config/secret_file.h
  config/settings.h config/text.h config/version.h
  hook/call_mapping.h hook/change_records.h hook/event.h hook/event_types.h hook/history.h hook/input.h hook/mapping.h
  hook/notice.h hook/observations.h hook/outcome.h hook/payload.h hook/process.h hook/recorder.h hook/shell_arguments.h
  hook/shell_risk.h hook/shell_sql.h hook/shell_words.h hook/tools.h hook/trace.h hook/trace_file.h hook/worker.h
  hook/worktree/baseline.h hook/worktree/file_view.h hook/worktree/git.h hook/worktree/head_moves.h
  hook/worktree/repository.h hook/worktree/scan.h hook/worktree/turn_watch.h
  spool/acknowledged.h spool/batch.h spool/enqueue.h spool/entry.h spool/purge.h spool/queue.h spool/ranges.h
  spool/target_state.h
  store/digests.h store/enum_names.h store/error.h store/file.h store/hex.h store/jobs.h store/joining_records.h
  store/json.h store/json_writer.h store/keys.h store/layout.h store/ledger_records.h store/line_reader.h
  store/line_runs.h store/log.h store/machine.h store/platform.h store/proof_records.h store/record.h store/risk.h
  store/server_records.h store/session.h store/session_records.h store/sha256.h store/spool_records.h store/store.h
  store/timestamp.h store/transcript_records.h store/values.h store/vocabulary.h
  store/proof/base64.h store/proof/bundle_check.h store/proof/bundle_lines.h store/proof/chain_check.h
  store/proof/exporter.h store/proof/hashed_lines.h store/proof/ledger_audit.h store/proof/ledger_rules.h
  store/proof/manifest.h store/proof/manifest_statements.h store/proof/merkle.h store/proof/notary.h store/proof/note.h
  store/proof/opening.h store/proof/seal_cache.h store/proof/signing_key.h store/proof/verdict.h store/proof/verify.h
  store/proof/vevb.h)
foreach(header ${TACET_INSTALLED_HEADERS})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${headers}/${folder})
endforeach()
install(EXPORT tacet NAMESPACE tacet:: FILE tacetTargets.cmake DESTINATION ${package})
write_basic_package_version_file(tacetConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tacetConfig.cmake ${PROJECT_BINARY_DIR}/tacetConfigVersion.cmake DESTINATION ${package})

# For the linters. scripts/check-install builds it against each installation.
add_executable(record-event EXCLUDE_FROM_ALL config/examples/library/record_event.cpp)
target_link_libraries(record-event PRIVATE tacet::capture tacet::proof)
