# Parsing the standard library, and GoogleTest, takes longer than compiling most sources. The headers of the
# project stay out, so that no edit rebuilds everything and ccache serves every checkout.

function(tacet_add_precompiled_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <chrono> <filesystem> <functional> <map> <memory>
    <optional> <ranges> <set> <span> <string> <unordered_map> <variant> <vector> ${ARGN})
endfunction()

# For the C++ targets that these folders define. They must be compiled with the same options as `name`.
function(tacet_use_precompiled_headers name)
  foreach(folder ${ARGN})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    list(REMOVE_ITEM targets ${name})
    foreach(target ${targets})
      get_target_property(sources ${target} SOURCES)
      if(sources MATCHES "\\.cpp")
        target_precompile_headers(${target} REUSE_FROM ${name})
      endif()
    endforeach()
  endforeach()
endfunction()
