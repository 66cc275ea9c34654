#pragma once

// Where each client looks for hooks, and what it finds there.

#include <string>
#include <vector>

#include "ops/clients/client_settings.h"
#include "store/vocabulary.h"

namespace tacet {

/// The `tacet-hook` beside this program.
std::string hookProgram();

/// The events that tacet asks this client for.
std::vector<EventType> eventsToRegister(Runtime runtime);

/// The client's own folder, by its variable or under the home folder. Throws if neither is set.
std::string clientFolder(Runtime runtime);
std::string userSettingsFile(Runtime runtime);
/// Of the repository that holds the current folder, or else of that folder.
std::string projectSettingsFile(Runtime runtime);

struct SettingsSource {
  std::string path;
  bool managed = false;
  std::string error;  ///< Set if it cannot be read, and then the rest is empty.
  std::vector<HookEntry> entries;
  bool disablesHooks = false;
  bool managedHooksOnly = false;
  std::vector<std::string> variables;
};

/// Each settings file that the client would read in the current folder.
std::vector<SettingsSource> settingsSources(Runtime runtime);

/// The events for which these files run no `tacet-hook`, or run it only in part.
std::vector<std::string> unregisteredEvents(Runtime runtime, const std::vector<SettingsSource>& sources);

/// The file that keeps tacet's hooks from running, if one does.
const SettingsSource* disablingSource(const std::vector<SettingsSource>& sources);

/// Whether the client would run the hook for every event that tacet needs.
bool hooksRegistered(Runtime runtime);

}  // namespace tacet
