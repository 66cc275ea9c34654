#pragma once

// Where a client looks for hooks, and what it finds there.

#include <map>
#include <string>
#include <vector>

#include "hook/clients/table.h"
#include "ops/clients/client_settings.h"
#include "ops/query/finding.h"

namespace tacet {

/// The `tacet-hook` beside this program.
std::string hookProgram();

enum class SettingsScope : std::uint8_t { User, Project, Managed };

struct SettingsSource {
  std::string path;
  SettingsScope scope{};
  std::string error;  ///< Set if it cannot be read, and then the rest is empty.
  std::vector<HookEntry> entries;
  std::map<std::string, std::string> variables;            ///< Those that it sets for the agent's commands.
  JsonDocument json{"{}"};                                 ///< If it is a JSON file.
  std::map<std::string, std::string, std::less<>> values;  ///< If it is a TOML file, by dotted key.

  bool managed() const { return scope == SettingsScope::Managed; }
};
/// The weakest first.
using SettingsSources = std::vector<SettingsSource>;

/// A JSON file.
SettingsSource readSettingsSource(const std::string& path, SettingsScope scope);

enum class HooksLost : std::uint8_t { Unmanaged, All };
/// Takes those entries out. If there were any, it adds the cause as a problem.
void dropHooks(SettingsSources& sources, HooksLost lost, const std::string& cause, const std::string& remedy,
               Findings& causes);

/// How the hook is registered with one client. Each is constant data in that client's folder.
struct Registration {
  Runtime runtime;
  std::string_view fileName;      ///< Of its settings, in its own folder and in a project's.
  std::string_view flag;          ///< An option that stands for `--client` with its name, if it has one.
  std::string_view afterInstall;  ///< What the user must still do, if anything.
  /// Adds the files that it reads besides the user's and the project's. May be null.
  void (*addSources)(const std::string& projectFile, SettingsSources& sources) = nullptr;
  /// Takes out the entries that it would not run, and adds each cause as a problem. What cannot be told is a
  /// warning.
  void (*dropSkipped)(SettingsSources& sources, Findings& causes) = nullptr;
  /// A problem if registering would harm the client on this machine, and a warning if that cannot be told.
  /// May be null.
  std::optional<Finding> (*harm)() = nullptr;

  /// The events that tacet asks it for.
  std::vector<EventType> events() const;
  /// Throws if neither the client's variable nor HOME is set.
  std::string userFile() const;
  /// Of the repository that holds the current folder, or else of that folder.
  std::string projectFile() const;
  /// Each settings file that it would read in the current folder, with `userFile` first.
  SettingsSources sources(const std::string& userFile) const;
  /// The events for which these files run no `tacet-hook`, or run it only in part.
  std::vector<std::string> unregisteredEvents(const SettingsSources& files) const;
};

}  // namespace tacet
