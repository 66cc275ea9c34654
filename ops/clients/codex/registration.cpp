#include "config/config_file.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/clients/table.h"
#include "ops/text/wording.h"

namespace tacet::codex {
namespace {

std::string snakeCase(std::string_view name) {
  std::string words;
  for (const char c : name) words.append(c >= 'A' && c <= 'Z' && !words.empty() ? "_" : "").push_back(c);
  return lowercased(words);
}

void checkApproval(const SettingsSources& sources, Findings& findings) {
  const ConfigFile config = readConfigFile(kCodex.folder() + "/config.toml");
  std::int64_t unapproved = 0;
  for (const SettingsSource& source : sources) {
    for (const HookEntry& entry : source.entries) {
      const auto approvedAs = [&](const std::string& path) {
        return config.values.contains("hooks.state." + path + ":" + snakeCase(entry.event) + ":" +
                                      std::to_string(entry.group) + ":" + std::to_string(entry.index) +
                                      ".trusted_hash");
      };
      if (!approvedAs(source.path) && !approvedAs(resolvedPath(source.path))) ++unapproved;
    }
  }
  if (unapproved == 0) return;
  findings.push_back({"hooks enabled", Health::Problem,
                      "Codex has not approved " + counted(unapproved, "hook") + ", and skips them silently",
                      "Run /hooks in Codex and approve them."});
}

}  // namespace
}  // namespace tacet::codex

constinit const tacet::Registration tacet::kCodexRegistration{
    .runtime = Runtime::Codex,
    .fileName = "hooks.json",
    .flag = "--codex",
    .afterInstall = "Codex skips hooks until you approve them: run /hooks in Codex.",
    .check = codex::checkApproval};
