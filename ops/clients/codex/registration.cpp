#include "config/config_file.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/clients/table.h"
#include "ops/text/wording.h"
#include "store/file.h"

namespace tacet::codex {
namespace {

constexpr auto kPrograms = nameList("codex");
constexpr std::string_view kSystemFolder = "/etc/codex/";
constexpr std::string_view kRequirements = "/etc/codex/requirements.toml";

std::string valueOf(const SettingsSource& source, const std::string& key) {
  const auto found = source.values.find(key);
  return found == source.values.end() ? "" : found->second;
}

/// From a key of the form `hooks.EVENT.GROUP.hooks.INDEX.command`.
std::optional<HookEntry> entryAt(const SettingsSource& source, const std::string& key) {
  const auto parts = split(key, '.');
  if (parts.size() != 6 || parts[0] != "hooks" || parts[3] != "hooks" || parts[5] != "command")
    return std::nullopt;
  const auto program = hookProgramIn(valueOf(source, key));
  const auto group = parseInteger(parts[2]);
  const auto index = parseInteger(parts[4]);
  if (!program || !group || !index) return std::nullopt;
  const std::string matcher = valueOf(source, key.substr(0, key.rfind(".hooks.")) + ".matcher");
  return HookEntry{std::string(parts[1]), *program, static_cast<std::size_t>(*group),
                   static_cast<std::size_t>(*index), !matcher.empty() && matcher != "*"};
}

SettingsSource readTomlSource(const std::string& path, SettingsScope scope) {
  constexpr std::string_view kVariable = "shell_environment_policy.set.";
  ConfigFile file = readForeignConfigFile(path);
  SettingsSource source{.path = path, .scope = scope, .error = file.error, .values = std::move(file.values)};
  for (const auto& [key, value] : source.values) {
    if (const auto entry = entryAt(source, key)) source.entries.push_back(*entry);
    if (key.starts_with(kVariable)) source.variables[key.substr(kVariable.size())] = value;
  }
  return source;
}

void addConfigFiles(const std::string& folder, SettingsSources& sources) {
  const std::string system(kSystemFolder);
  const std::string user = folder + "/config.toml";
  const std::string project = projectRoot() + "/.codex/config.toml";
  sources.push_back(readSettingsSource(system + "hooks.json", SettingsScope::Managed));
  sources.push_back(readTomlSource(system + "config.toml", SettingsScope::Managed));
  sources.push_back(readTomlSource(user, SettingsScope::User));
  if (resolvedPath(project) != resolvedPath(user))
    sources.push_back(readTomlSource(project, SettingsScope::Project));
  sources.push_back(readTomlSource(system + "managed_config.toml", SettingsScope::Managed));
  sources.push_back(readTomlSource(std::string(kRequirements), SettingsScope::Managed));
}

void dropRefusedFiles(SettingsSources& sources, Findings& causes) {
  for (SettingsSource& source : sources) {
    for (const auto& [key, value] : source.json.root().members()) {
      if (key == "hooks" || key == "description" || source.entries.empty()) continue;
      source.entries.clear();
      causes.push_back({"hooks enabled", Health::Problem,
                        source.path + " has the key " + std::string(key) + ", so Codex skips the whole file",
                        "Keep only `hooks` and `description` at its top."});
    }
  }
}

void dropBySwitches(SettingsSources& sources, Findings& causes) {
  std::string off;
  for (const SettingsSource& source : sources) {
    // The first is the switch's older name.
    for (const std::string key : {"features.codex_hooks", "features.hooks"}) {
      if (const std::string value = valueOf(source, key); !value.empty())
        off = value == "false" ? source.path + " sets " + key + " to false" : "";
    }
  }
  if (!off.empty()) dropHooks(sources, HooksLost::All, off, "Remove that line.", causes);
  if (valueOf(sources.back(), "allow_managed_hooks_only") == "true") {
    dropHooks(sources, HooksLost::Unmanaged, std::string(kRequirements) + " sets allow_managed_hooks_only",
              "Remove that line, or register the hook in " + std::string(kSystemFolder) + "hooks.json.",
              causes);
  }
}

std::string snakeCase(std::string_view name) {
  std::string words;
  for (const char c : name) words.append(c >= 'A' && c <= 'Z' && !words.empty() ? "_" : "").push_back(c);
  return lowercased(words);
}

/// What `/hooks` has written about an entry. Only the user's own config counts.
std::string stateOf(const SettingsSources& sources, const std::string& path, const HookEntry& entry,
                    const std::string& member) {
  const std::string place = ":" + snakeCase(entry.event) + ":" + std::to_string(entry.group) + ":" +
                            std::to_string(entry.index) + "." + member;
  for (const SettingsSource& source : sources) {
    if (source.scope != SettingsScope::User) continue;
    for (const std::string& spelling : {path, resolvedPath(path)}) {
      std::string value = valueOf(source, std::string("hooks.state.").append(spelling).append(place));
      if (!value.empty()) return value;
    }
  }
  return {};
}

void dropByState(SettingsSources& sources, Findings& causes) {
  Count unapproved = 0;
  Count disabled = 0;
  for (SettingsSource& source : sources) {
    if (source.managed()) continue;
    std::erase_if(source.entries, [&](const HookEntry& entry) {
      const bool off = stateOf(sources, source.path, entry, "enabled") == "false";
      const bool skipped = off || stateOf(sources, source.path, entry, "trusted_hash").empty();
      if (skipped) ++(off ? disabled : unapproved);
      return skipped;
    });
  }
  if (unapproved > 0) {
    causes.push_back({"hooks enabled", Health::Problem,
                      "Codex has not approved " + counted(unapproved, "hook") + ", and skips them silently",
                      "Run /hooks in Codex and approve them."});
  }
  if (disabled > 0) {
    causes.push_back({"hooks enabled", Health::Problem,
                      "Codex has " + counted(disabled, "hook") + " turned off",
                      "Run /hooks in Codex and turn them on."});
  }
}

void dropSkippedHooks(const std::string& /*folder*/, SettingsSources& sources, Findings& causes) {
  dropRefusedFiles(sources, causes);
  dropBySwitches(sources, causes);
  dropByState(sources, causes);
}

}  // namespace
}  // namespace tacet::codex

constinit const tacet::Registration tacet::kCodexRegistration{
    .runtime = Runtime::Codex,
    .programs = codex::kPrograms,
    .fileName = "hooks.json",
    .flag = "--codex",
    .afterInstall = "Codex skips hooks until you approve them: run /hooks in Codex.",
    .addSources = codex::addConfigFiles,
    .dropSkipped = codex::dropSkippedHooks};
