// Hermes runs no hook of ours, so its tools are met only in its transcripts.

#include "hook/clients/table.h"

namespace tacet::hermes {

using enum Category;
constexpr auto kTools = std::to_array<BuiltInTool>({
    {"terminal", Shell},
    {"execute_code", Other},
    {"read_file", File},
    {"write_file", File, "path"},
    {"patch", File, "path"},
    {"search_files", Search},
    {"web_extract", Web},
    {"delegate_task", Agent},
});

}  // namespace tacet::hermes

constinit const tacet::Client tacet::kHermes{.runtime = Runtime::Hermes,
                                             .title = "Hermes",
                                             .folderName = ".hermes",
                                             .folderVariable = "HERMES_HOME",
                                             .tools = hermes::kTools};
