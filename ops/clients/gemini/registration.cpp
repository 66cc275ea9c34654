#include <filesystem>

#include "config/settings.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/clients/table.h"
#include "ops/text/wording.h"
#include "store/file.h"
#include "store/json_writer.h"

namespace tacet::gemini {
namespace {

constexpr auto kPrograms = nameList("gemini");
constexpr auto kSystemFiles =
    nameList("/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json");
constexpr std::string_view kSystemVariable = "GEMINI_CLI_SYSTEM_SETTINGS_PATH";
constexpr HookFormat kFormat{
    .syntax = JsonSyntax::Comments, .refusesBom = true, .timeoutUnitsPerSecond = 1000, .name = "tacet"};

std::string usualSystemFile() {
  const auto* found =
      std::ranges::find_if(kSystemFiles, [](std::string_view path) { return isReadable(parentOf(path)); });
  return std::string(found == kSystemFiles.end() ? kSystemFiles.front() : *found);
}

std::string systemFile() {
  return processVariable(std::string(kSystemVariable)).value_or(usualSystemFile());
}

/// A folder and those above it.
std::vector<std::string> upwardsFrom(std::filesystem::path folder) {
  std::vector<std::string> folders{folder};
  while (folder.has_relative_path()) folders.push_back(folder = folder.parent_path());
  return folders;
}

/// The client takes the variables of the nearest `.env` into its own environment, which hooks inherit.
void addVariablesFile(const std::string& ownFolder, SettingsSources& sources) {
  std::vector<std::string> places;
  for (const std::string& folder : upwardsFrom(resolvedPath(".")))
    places.insert(places.end(), {folder + "/.gemini/.env", folder + "/.env"});
  places.insert(places.end(), {ownFolder + "/.env", parentOf(ownFolder) + "/.env"});
  const auto path = std::ranges::find_if(places, isReadable);
  std::error_code unreadable;
  if (path == places.end() || !std::filesystem::is_regular_file(*path, unreadable)) return;

  SettingsSource source{.path = *path, .scope = SettingsScope::Project};
  const std::string text = readFile(*path).value_or("");
  for (std::string_view line : split(withoutBom(text), '\n')) {
    std::string_view name = trimmed(takeUntil(line, '='));
    if (name.starts_with("export ")) name = trimmed(name.substr(name.find(' ')));
    std::string value(trimmed(line));
    std::erase_if(value, [](char c) { return c == '"' || c == '\''; });
    if (name.starts_with("TACET_")) source.variables[std::string(name)] = value;
  }
  source.json = JsonDocument(jsonObject([&source](JsonWriter& out) {
    out.key("env").object([&] {
      // What is set already stays.
      for (const auto& [name, value] : source.variables)
        out.field(name, processVariable(name).value_or(value));
    });
  }));
  sources.push_back(std::move(source));
}

void addSystemFiles(const std::string& folder, SettingsSources& sources) {
  // It reads the settings of the folder in which it starts, which need not be the repository's root.
  const std::string here = resolvedPath(".gemini/settings.json");
  if (std::ranges::count(sources, here, [](const SettingsSource& each) { return resolvedPath(each.path); }) ==
      0)
    sources.push_back(readSettingsSource(here, SettingsScope::Project, kFormat));

  const std::string defaults = processVariable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
                                   .value_or(parentOf(systemFile()) + "/system-defaults.json");
  sources.insert(sources.begin(), readSettingsSource(defaults, SettingsScope::Managed, kFormat));
  sources.push_back(readSettingsSource(usualSystemFile(), SettingsScope::Managed, kFormat));
  if (systemFile() != usualSystemFile())
    sources.push_back(readSettingsSource(systemFile(), SettingsScope::Managed, kFormat));
  if (std::ranges::any_of(sources, [](const SettingsSource& each) { return !each.entries.empty(); }))
    addVariablesFile(folder, sources);
}

void dropSkippedSystemFiles(SettingsSources& sources, Findings& causes) {
  for (SettingsSource& source : sources) {
    if (!source.managed()) continue;
    const std::vector<std::string> path = upwardsFrom(resolvedPath(source.path));
    const auto open = std::ranges::find_if_not(path, onlyRootWrites);
    if (source.path == usualSystemFile() && resolvedPath(systemFile()) != path.front()) {
      dropHooks(source,
                "the environment sets " + std::string(kSystemVariable) + ", which replaces " + source.path,
                "Remove that variable.", causes);
    } else if (open != path.end()) {
      dropHooks(source, "Gemini CLI skips " + source.path + ", since others than root can change " + *open,
                "Give it to root, and run `chmod go-w` on it.", causes);
    } else {
      continue;
    }
    source = {.path = source.path, .scope = source.scope};
  }
}

/// What the rule with the longest path says of the current folder. Empty if there is none.
std::string trustRuleHere(const JsonDocument& rules) {
  const std::vector<std::string> folders = upwardsFrom(resolvedPath("."));
  std::pair<std::size_t, std::string> longest;
  for (const auto& [path, level] : rules.root().members()) {
    const std::string folder = level.text() == "TRUST_PARENT" ? parentOf(path) : std::string(path);
    if (path.size() > longest.first && std::ranges::count(folders, resolvedPath(folder)) > 0)
      longest = {path.size(), std::string(level.text())};
  }
  return longest.second;
}

/// In a folder that it does not trust, it runs nobody's hooks.
void dropIfUntrusted(const std::string& folder, SettingsSources& sources, Findings& causes) {
  for (const auto& [name, value] :
       {std::pair{"GEMINI_RESTRICTED_MODE", "true"}, std::pair{"GEMINI_CLI_TRUST_WORKSPACE", "false"}}) {
    if (processVariable(name) != value) continue;
    return dropHooks(sources, HooksLost::All,
                     "the environment sets " + std::string(name) + ", which turns Gemini CLI's hooks off",
                     "Remove that variable.", causes);
  }
  SettingsSources others = sources;
  std::erase_if(others, [](const SettingsSource& source) { return source.scope == SettingsScope::Project; });
  const auto* asking = deciding(others, {"security", "folderTrust", "enabled"});
  if (processVariable("GEMINI_CLI_TRUST_WORKSPACE") == "true" ||
      (asking != nullptr && asking->json["security"]["folderTrust"]["enabled"].boolean() == false))
    return;

  const std::string path =
      processVariable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").value_or(folder + "/trustedFolders.json");
  const std::string rule = trustRuleHere(readSettingsSource(path, SettingsScope::User, kFormat).json);
  const std::string remedy = "Trust the folder, with /permissions in Gemini CLI.";
  if (rule == "DO_NOT_TRUST") {
    dropHooks(sources, HooksLost::All,
              path + " marks this folder as untrusted, so Gemini CLI runs no hooks in it", remedy, causes);
  } else if (rule.empty() && Repository::containing(resolvedPath("."))) {
    causes.push_back(
        {"hooks enabled", Health::Warning,
         "this folder is not trusted in Gemini CLI yet, and it runs no hooks in an untrusted one", remedy});
  }
}

void dropBySwitches(SettingsSources& sources, Findings& causes) {
  if (const auto* source = deciding(sources, {"hooksConfig", "enabled"});
      source != nullptr && source->json["hooksConfig"]["enabled"].boolean() == false) {
    dropHooks(sources, HooksLost::All, source->path + " sets hooksConfig.enabled to false",
              "Remove that key.", causes);
  }
  // The lists of all files add up, and reach managed hooks too.
  for (const SettingsSource& listing : sources) {
    const std::vector<Json> names = listing.json["hooksConfig"]["disabled"].items();
    std::size_t dropped = 0;
    for (SettingsSource& source : sources) {
      dropped += std::erase_if(source.entries, [&names](const HookEntry& entry) {
        return std::ranges::count(names, entry.name, &Json::text) > 0;
      });
    }
    if (dropped > 0) {
      causes.push_back({"hooks enabled", Health::Problem,
                        listing.path + " lists the hook in hooksConfig.disabled",
                        "Take it out of that list."});
    }
  }
}

void dropSkippedHooks(const std::string& folder, SettingsSources& sources, Findings& causes) {
  dropSkippedSystemFiles(sources, causes);
  dropBySwitches(sources, causes);
  dropIfUntrusted(folder, sources, causes);
}

}  // namespace
}  // namespace tacet::gemini

constinit const tacet::Registration tacet::kGeminiRegistration{.runtime = Runtime::Gemini,
                                                               .programs = gemini::kPrograms,
                                                               .fileName = "settings.json",
                                                               .format = gemini::kFormat,
                                                               .addSources = gemini::addSystemFiles,
                                                               .dropSkipped = gemini::dropSkippedHooks};
