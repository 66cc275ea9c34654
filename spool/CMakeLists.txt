# The hook links the queue alone, so that it never loads libcurl.
add_library(tacet_queue STATIC
  acknowledged.cpp
  batch.cpp
  enqueue.cpp
  entry.cpp
  inbox.cpp
  purge.cpp
  queue.cpp
  ranges.cpp
  target_state.cpp)
target_link_libraries(tacet_queue PUBLIC tacet_store)

find_package(CURL 7.66 REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS send/*.cpp)
add_library(tacet_sender STATIC ${sources})
target_link_libraries(tacet_sender PUBLIC tacet_queue PRIVATE tacet_proof CURL::libcurl)
