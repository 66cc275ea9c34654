# The hook links the queue alone, so that it never loads libcurl.
add_library(tacet_queue STATIC
  acknowledged.cpp
  batch.cpp
  enqueue.cpp
  entry.cpp
  purge.cpp
  queue.cpp
  ranges.cpp
  target_state.cpp)
target_link_libraries(tacet_queue PUBLIC tacet_store)

find_package(CURL 7.66 REQUIRED)
add_library(tacet_sender STATIC
  send/backfill.cpp
  send/clickhouse.cpp
  send/columns.cpp
  send/courier.cpp
  send/drain.cpp
  send/http.cpp
  send/ingest_encoding.cpp
  send/ingest_verdict.cpp
  send/live.cpp
  send/loki.cpp
  send/otlp.cpp
  send/protocol.cpp
  send/survey.cpp)
target_link_libraries(tacet_sender PUBLIC tacet_queue PRIVATE CURL::libcurl)
