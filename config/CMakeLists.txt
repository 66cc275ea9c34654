find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

add_library(tacet_config STATIC
  config_file.cpp
  delivery.cpp
  endpoint.cpp
  login_name.cpp
  secret_file.cpp
  settings.cpp
  text.cpp
  version.cpp)
target_include_directories(tacet_config PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(tacet_config SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS TACET_VERSION="${PROJECT_VERSION}")

install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/tacet)
