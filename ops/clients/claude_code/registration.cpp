#include "ops/clients/table.h"
#include "store/file.h"

namespace tacet::claude_code {
namespace {

constexpr auto kManagedFolders = nameList("/etc/claude-code", "/Library/Application Support/ClaudeCode");

void addLocalAndManaged(const std::string& projectFile, SettingsSources& sources) {
  sources.push_back(readSettingsSource(parentOf(projectFile) + "/settings.local.json"));
  for (const std::string_view folder : kManagedFolders) {
    sources.emplace_back(readSettingsSource(std::string(folder) + "/managed-settings.json")).managed = true;
    const std::string dropIns = std::string(folder) + "/managed-settings.d/";
    for (const std::string& name : listFolder(dropIns)) {
      if (name.ends_with(".json")) sources.emplace_back(readSettingsSource(dropIns + name)).managed = true;
    }
  }
}

}  // namespace
}  // namespace tacet::claude_code

constinit const tacet::Registration tacet::kClaudeRegistration{.runtime = Runtime::ClaudeCode,
                                                               .fileName = "settings.json",
                                                               .addSources = claude_code::addLocalAndManaged};
