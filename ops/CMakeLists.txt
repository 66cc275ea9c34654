find_package(CLI11 2.1 REQUIRED)
find_package(pegtl 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")

# The dashboard's files are built into the program.
foreach(asset style.css live.js icon.svg)
  file(READ ui/assets/${asset} ${asset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ui/assets/${asset})
endforeach()
configure_file(ui/assets.cpp.in ui_assets.cpp @ONLY)

add_library(tacet_ops STATIC ${sources} ui_assets.cpp)
target_link_libraries(tacet_ops PUBLIC tacet_capture tacet_sender tacet_proof OpenSSL::Crypto Threads::Threads
                                       simdjson::simdjson SQLite::SQLite3
                                PRIVATE CLI11::CLI11 PkgConfig::Microhttpd taocpp::pegtl)

add_executable(tacet cli/main.cpp)
target_link_libraries(tacet PRIVATE tacet_ops)
install(TARGETS tacet)
include(../cmake/Manual.cmake)
install(PROGRAMS ../scripts/verify-bundle.js DESTINATION ${CMAKE_INSTALL_DATADIR}/tacet)
