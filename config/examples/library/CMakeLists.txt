cmake_minimum_required(VERSION 3.22)
project(record-event LANGUAGES CXX)

find_package(tacet 0.1 REQUIRED)

add_executable(record-event record_event.cpp)
target_link_libraries(record-event PRIVATE tacet::capture tacet::proof)
