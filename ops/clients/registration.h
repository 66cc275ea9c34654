#pragma once

// Where a client looks for hooks, and what it finds there.

#include <string>
#include <vector>

#include "hook/clients/table.h"
#include "ops/clients/client_settings.h"
#include "ops/query/finding.h"

namespace tacet {

/// The `tacet-hook` beside this program.
std::string hookProgram();

struct SettingsSource {
  std::string path;
  bool managed = false;
  std::string error;  ///< Set if it cannot be read, and then the rest is empty.
  std::vector<HookEntry> entries;
  bool disablesHooks = false;
  bool managedHooksOnly = false;
  std::vector<std::string> variables;
};
using SettingsSources = std::vector<SettingsSource>;

SettingsSource readSettingsSource(const std::string& path);

/// The file that keeps tacet's hooks from running, if one does.
const SettingsSource* disablingSource(const SettingsSources& sources);

/// How the hook is registered with one client. Each is constant data in that client's folder.
struct Registration {
  Runtime runtime;
  std::string_view fileName;      ///< Of its settings, in its own folder and in a project's.
  std::string_view flag;          ///< An option that stands for `--client` with its name, if it has one.
  std::string_view afterInstall;  ///< What the user must still do, if anything.
  /// Adds the files that it reads besides the user's and the project's. May be null.
  void (*addSources)(const std::string& projectFile, SettingsSources& sources) = nullptr;
  /// Adds what keeps this client alone from running a registered hook. May be null.
  void (*check)(const SettingsSources& sources, Findings& findings) = nullptr;

  /// The events that tacet asks it for.
  std::vector<EventType> events() const;
  /// Throws if neither the client's variable nor HOME is set.
  std::string userFile() const;
  /// Of the repository that holds the current folder, or else of that folder.
  std::string projectFile() const;
  /// Each settings file that it would read in the current folder.
  SettingsSources sources() const;
  /// The events for which these files run no `tacet-hook`, or run it only in part.
  std::vector<std::string> unregisteredEvents(const SettingsSources& files) const;
  /// Whether it would run the hook for every event that tacet needs.
  bool isComplete() const;
};

}  // namespace tacet
