find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)

add_library(tacet_store STATIC
  call_ids.cpp
  clock.cpp
  digests.cpp
  file.cpp
  hex.cpp
  jobs.cpp
  json.cpp
  json_writer.cpp
  keys.cpp
  layout.cpp
  line_reader.cpp
  line_runs.cpp
  log.cpp
  log_journal.cpp
  machine.cpp
  ownership.cpp
  platform.cpp
  record.cpp
  record_decoder.cpp
  record_encoder.cpp
  server_state.cpp
  session.cpp
  sha256.cpp
  store.cpp
  timestamp.cpp
  values.cpp)
# libcrypto is left to each program, since the hook needs the static one.
target_include_directories(tacet_store SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(tacet_store PUBLIC tacet_config nlohmann_json::nlohmann_json)

add_subdirectory(proof)
