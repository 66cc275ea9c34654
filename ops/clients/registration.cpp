#include "ops/clients/registration.h"

#include <algorithm>
#include <array>

#include "config/settings.h"
#include "hook/worktree/repository.h"
#include "store/error.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr auto kCodexEvents = nameList("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse",
                                       "PostToolUse", "PermissionRequest", "PreCompact", "PostCompact",
                                       "SubagentStart", "SubagentStop", "Stop", "Interrupt");
/// For the events that keep Codex from exiting. Its default there is one second.
constexpr int kCodexExitTimeout = 3;

constexpr auto kManagedFolders = nameList("/etc/claude-code", "/Library/Application Support/ClaudeCode");

struct Client {
  const char* variable;
  const char* folder;
  const char* file;
};

Client clientOf(Runtime runtime) {
  return runtime == Runtime::Codex ? Client{"CODEX_HOME", "/.codex", "/hooks.json"}
                                   : Client{"CLAUDE_CONFIG_DIR", "/.claude", "/settings.json"};
}

SettingsSource readSource(const std::string& path) {
  try {
    const ClientSettings file(path);
    return {.path = path,
            .entries = file.entries(),
            .disablesHooks = file.flag("disableAllHooks"),
            .managedHooksOnly = file.flag("allowManagedHooksOnly"),
            .variables = file.variables()};
  } catch (const Error& error) {
    return {.path = path, .error = error.what()};
  }
}

std::vector<std::string> managedFiles() {
  std::vector<std::string> files;
  for (const std::string_view folder : kManagedFolders) {
    files.push_back(std::string(folder) + "/managed-settings.json");
    const std::string dropIns = std::string(folder) + "/managed-settings.d/";
    for (const std::string& name : listFolder(dropIns)) {
      if (name.ends_with(".json")) files.push_back(dropIns + name);
    }
  }
  return files;
}

}  // namespace

std::string hookProgram() {
  return parentOf(executablePath()) + "/tacet-hook";
}

std::vector<EventType> eventsToRegister(Runtime runtime) {
  std::vector<EventType> events;
  for (EventType event : eventTypes()) {
    if (event.timeoutSeconds == 0) continue;
    if (runtime == Runtime::Codex) {
      if (std::ranges::find(kCodexEvents, event.name) == kCodexEvents.end()) continue;
      const bool exiting = event.kind == EventKind::SessionEnd || event.kind == EventKind::Interrupt;
      if (exiting) event.timeoutSeconds = kCodexExitTimeout;
    }
    events.push_back(event);
  }
  return events;
}

std::string clientFolder(Runtime runtime) {
  const Client client = clientOf(runtime);
  if (const auto folder = processVariable(client.variable)) return *folder;
  if (const auto home = processVariable("HOME")) return *home + client.folder;
  throw Error("no folder for the client's settings: set HOME or " + std::string(client.variable),
              Error::Kind::Usage);
}

std::string userSettingsFile(Runtime runtime) {
  return clientFolder(runtime) + clientOf(runtime).file;
}

std::string projectSettingsFile(Runtime runtime) {
  const std::string here = resolvedPath(".");
  const auto repository = Repository::containing(here);
  const Client client = clientOf(runtime);
  return (repository ? repository->root() : here) + client.folder + client.file;
}

std::vector<SettingsSource> settingsSources(Runtime runtime) {
  std::vector<std::string> paths{userSettingsFile(runtime), projectSettingsFile(runtime)};
  if (resolvedPath(paths.front()) == resolvedPath(paths.back())) paths.pop_back();
  if (runtime != Runtime::Codex)
    paths.push_back(parentOf(projectSettingsFile(runtime)) + "/settings.local.json");

  std::vector<SettingsSource> sources;
  for (const std::string& path : paths) sources.push_back(readSource(path));
  for (const std::string& path : runtime == Runtime::Codex ? std::vector<std::string>() : managedFiles()) {
    sources.emplace_back(readSource(path)).managed = true;
  }
  return sources;
}

std::vector<std::string> unregisteredEvents(Runtime runtime, const std::vector<SettingsSource>& sources) {
  std::vector<std::string> missing;
  for (const EventType& event : eventsToRegister(runtime)) missing.emplace_back(event.name);
  for (const SettingsSource& source : sources) {
    for (const HookEntry& entry : source.entries) {
      if (!entry.narrowed) std::erase(missing, entry.event);
    }
  }
  return missing;
}

const SettingsSource* disablingSource(const std::vector<SettingsSource>& sources) {
  // Only the organisation's own file can turn off hooks that the organisation registered.
  const bool managedHooks =
      std::ranges::any_of(sources, [](const SettingsSource& s) { return s.managed && !s.entries.empty(); });
  const auto found = std::ranges::find_if(sources, [managedHooks](const SettingsSource& s) {
    return managedHooks ? s.managed && s.disablesHooks : s.disablesHooks || (s.managed && s.managedHooksOnly);
  });
  return found == sources.end() ? nullptr : &*found;
}

bool hooksRegistered(Runtime runtime) {
  const auto sources = settingsSources(runtime);
  return unregisteredEvents(runtime, sources).empty() && disablingSource(sources) == nullptr;
}

}  // namespace tacet
