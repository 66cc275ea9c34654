find_library(CCTZ_LIBRARY cctz REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(Iconv REQUIRED)
find_package(pegtl 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
pkg_check_modules(GnuTLS REQUIRED IMPORTED_TARGET gnutls>=3.6.5)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd>=1.4)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)

# These layers spend their time in store/ and in libraries, so a lighter optimiser costs little and builds far sooner.
add_compile_options($<$<CONFIG:Release>:-O1> $<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions-called-once>)

# The library tacet_FOLDER, from every source in the folder and below it. It may include the folders that it USES,
# those that they use, and config/, store/, spool/ and hook/. scripts/layers checks that against the lines below.
function(tacet_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$")
  list(TRANSFORM layer_USES PREPEND tacet_)
  add_library(tacet_${folder} STATIC ${sources})
  target_link_libraries(tacet_${folder} PUBLIC ${layer_USES} ${layer_LINKS})
endfunction()

tacet_layer(text LINKS tacet_capture tacet_sender tacet_proof Iconv::Iconv ${CCTZ_LIBRARY})
tacet_layer(sql USES text LINKS SQLite::SQLite3)
tacet_layer(http USES text LINKS PkgConfig::Microhttpd PkgConfig::GnuTLS)
tacet_layer(team USES text)
tacet_layer(query USES team sql)
tacet_layer(transcript USES sql LINKS simdjson::simdjson PkgConfig::Zstd)
tacet_layer(clients USES transcript query)
tacet_layer(veritio USES transcript query)
tacet_layer(custody USES clients veritio)
tacet_layer(doctor USES custody)
tacet_layer(server USES custody http)
tacet_layer(mcp USES veritio)
tacet_layer(graphql USES custody http LINKS taocpp::pegtl)
tacet_layer(ui USES graphql)
tacet_layer(cli USES server mcp ui doctor LINKS CLI11::CLI11)

# The dashboard's files are built into the program.
foreach(asset style.css live.js icon.svg)
  file(READ ui/assets/${asset} ${asset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ui/assets/${asset})
endforeach()
configure_file(ui/assets.cpp.in ui_assets.cpp @ONLY)
target_sources(tacet_ui PRIVATE ui_assets.cpp)

# So is the plugin that `tacet install` writes. A copy goes with the examples for managed machines.
file(READ clients/opencode/plugin.mjs plugin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS clients/opencode/plugin.mjs)
configure_file(clients/opencode/plugin.cpp.in opencode_plugin.cpp @ONLY)
target_sources(tacet_clients PRIVATE opencode_plugin.cpp)
install(FILES clients/opencode/plugin.mjs DESTINATION ${CMAKE_INSTALL_DATADIR}/tacet/opencode RENAME tacet.js)

# All of them, for the tests.
add_library(tacet_ops ALIAS tacet_cli)

add_executable(tacet cli/main.cpp)
target_link_libraries(tacet PRIVATE tacet_cli)
install(TARGETS tacet)
include(../cmake/Manual.cmake)
include(../cmake/Verifier.cmake)
install(PROGRAMS ../scripts/verify-bundle.js DESTINATION ${CMAKE_INSTALL_DATADIR}/tacet)
