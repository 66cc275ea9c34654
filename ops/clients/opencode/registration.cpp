// OpenCode runs no commands as hooks, so what is registered is a plugin that runs the hook. It loads a plugin
// from a `plugins` folder, or from the `plugin` list of a config file, which is how a managed machine gets
// one.

#include <nlohmann/json.hpp>

#include "config/settings.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/clients/opencode/plugin.h"
#include "ops/clients/table.h"
#include "store/file.h"
#include "store/json_writer.h"

namespace tacet::opencode {
namespace {

constexpr auto kPrograms = nameList("opencode");
constexpr auto kManagedFolders = nameList("/etc/opencode", "/Library/Application Support/opencode");
constexpr HookFormat kConfigFormat{.syntax = JsonSyntax::CommentsAndTrailingCommas};

constexpr std::string_view kPluginTitle = "tacet's plugin for OpenCode.";
constexpr std::string_view kProgramLine = "\nconst HOOK = ";
/// In a config file's list. OpenCode looks for it beside that file.
constexpr std::string_view kListedPlugin = "./tacet.js";

std::string pluginRunning(const std::string& program) {
  JsonWriter literal;
  literal.value(program);
  const std::size_t start = kPlugin.find(kProgramLine) + kProgramLine.size();
  return std::string(kPlugin).replace(start, kPlugin.find(";\n", start) - start, literal.text());
}

/// Without what an editor or git may have added.
std::string pluginText(const std::optional<std::string>& file) {
  std::string text(withoutBom(file.value_or("")));
  std::erase(text, '\r');
  return text;
}

/// The string that the plugin runs, however a formatter has quoted it or broken its line.
std::optional<std::string> programOfPlugin(std::string_view text) {
  const std::string_view declaration = trimmed(kProgramLine);
  const std::size_t line = text.find(declaration);
  if (line == std::string_view::npos) return std::nullopt;
  text = trimmed(text.substr(line + declaration.size()));
  if (text.find_first_of("\"'`") != 0) return std::nullopt;
  std::string json = "\"";
  for (std::size_t at = 1; at + 1 < text.size() && text[at] != text.front(); ++at) {
    const bool escaped = text[at] == '\\';
    if (escaped) ++at;
    if (text[at] == '"' || (escaped && text[at] != '\'' && text[at] != '`')) json += '\\';
    json += text[at];
  }
  const auto literal = JsonDocument::tryParse(json + "\"");
  return literal ? std::optional<std::string>(literal->root().text()) : std::nullopt;
}

/// Also if a licence was put above its first comment, or in that comment's place.
bool isTacetsPlugin(std::string_view text) {
  return contains(text, kPluginTitle) || (contains(text, "export const Tacet ") && programOfPlugin(text));
}

FileEdit editPluginFile(const std::string& path, HookChange change) {
  const auto before = readClientFile(path);
  const std::string text = pluginText(before);
  const bool ours = isTacetsPlugin(text);
  if (change == HookChange::Uninstall) return {path, before, ours ? std::nullopt : before, ours};
  if (!ours && !trimmed(text).empty()) refuseFile(path, "is not tacet's plugin");
  const std::string wanted = pluginRunning(hookProgram());
  return {path, before, wanted, wanted != text};
}

std::vector<FileEdit> editPluginOrConfig(const std::string& path, HookChange change) {
  if (path.ends_with(".js")) return {editPluginFile(path, change)};
  JsonSettings config(path, kConfigFormat.syntax);
  auto list = config.root().value("plugin", nlohmann::ordered_json::array());
  if (!list.is_array()) refuseFile(path, "has a \"plugin\" that is not a list");
  const auto listed = std::find(list.begin(), list.end(), std::string(kListedPlugin));
  if (change == HookChange::Install && listed == list.end()) {
    config.root()["plugin"].push_back(std::string(kListedPlugin));
  } else if (change == HookChange::Uninstall && listed != list.end()) {
    list.erase(listed);
    config.root()["plugin"] = list;
    if (list.empty()) config.root().erase("plugin");
  }
  return {editPluginFile(parentOf(path) + std::string(kListedPlugin.substr(1)), change), config.edit()};
}

SettingsSource readPluginFile(const std::string& path, SettingsScope scope) {
  SettingsSource source{.path = path, .scope = scope};
  try {
    const std::string text = pluginText(readClientFile(path));
    const auto program = programOfPlugin(text);
    if (!program || !isTacetsPlugin(text)) return source;
    for (const EventType& event : kOpenCode.events)
      source.entries.push_back({.event = std::string(event.name), .program = *program});
  } catch (const Error& error) {
    source.error = error.what();
  }
  return source;
}

void addPluginOnce(const std::string& path, SettingsScope scope, SettingsSources& sources) {
  const auto isThis = [&path](const SettingsSource& each) {
    return resolvedPath(each.path) == resolvedPath(path);
  };
  if (std::ranges::any_of(sources, isThis)) return;
  if (SettingsSource source = readPluginFile(path, scope); !source.entries.empty())
    sources.push_back(std::move(source));
}

void addListedPlugins(const std::string& folder, SettingsScope scope, SettingsSources& sources) {
  constexpr std::string_view kScheme = "file://";
  for (const char* name : {"/opencode.json", "/opencode.jsonc"}) {
    const SettingsSource config = readSettingsSource(folder + name, scope, kConfigFormat);
    if (!config.error.empty()) sources.push_back(config);
    for (const Json item : config.json["plugin"].items()) {
      std::string_view path = item.text();
      if (path.starts_with(kScheme)) path.remove_prefix(kScheme.size());
      if (path.starts_with('/') || path.starts_with('.'))
        addPluginOnce(resolvedPath(std::string(path), folder), scope, sources);
    }
  }
}

void addOtherPlugins(const std::string& folder, SettingsSources& sources) {
  const auto addFolder = [&sources](const std::string& own, SettingsScope scope) {
    for (const char* name : {"/plugins", "/plugin"}) {
      for (const std::string& path : filesEndingIn(own + name, ".js")) addPluginOnce(path, scope, sources);
    }
    addListedPlugins(own, scope, sources);
  };
  addFolder(folder, SettingsScope::User);
  if (const auto more = processVariable("OPENCODE_CONFIG_DIR")) addFolder(*more, SettingsScope::User);
  addFolder(projectRoot() + "/.opencode", SettingsScope::Project);
  addListedPlugins(projectRoot(), SettingsScope::Project, sources);
  for (const std::string_view managed : kManagedFolders)
    addListedPlugins(std::string(managed), SettingsScope::Managed, sources);
}

void dropSkippedHooks(const std::string& /*folder*/, SettingsSources& sources, Findings& causes) {
  for (const auto& [name, lost] : {std::pair{"OPENCODE_PURE", HooksLost::All},
                                   std::pair{"OPENCODE_DISABLE_PROJECT_CONFIG", HooksLost::Project}}) {
    const std::string value = lowercased(processVariable(name).value_or(""));
    if (value != "1" && value != "true") continue;
    dropHooks(sources, lost,
              "the environment sets " + std::string(name) + ", so OpenCode skips tacet's plugin",
              "Remove that variable.", causes);
  }
  for (const SettingsSource& source : sources) {
    if (source.entries.empty() ||
        pluginText(readFile(source.path)) == pluginRunning(source.entries.front().program))
      continue;
    causes.push_back(
        {"hooks enabled", Health::Warning,
         source.path +
             " is not the plugin that this tacet writes, and OpenCode skips a broken one in silence",
         "Run `tacet install --client opencode --settings FILE` with that file."});
  }
}

}  // namespace
}  // namespace tacet::opencode

constinit const tacet::Registration tacet::kOpenCodeRegistration{.runtime = Runtime::OpenCode,
                                                                 .programs = opencode::kPrograms,
                                                                 .fileName = "plugins/tacet.js",
                                                                 .projectFolder = ".opencode",
                                                                 .editPlugin = opencode::editPluginOrConfig,
                                                                 .readPlugin = opencode::readPluginFile,
                                                                 .addSources = opencode::addOtherPlugins,
                                                                 .dropSkipped = opencode::dropSkippedHooks};
