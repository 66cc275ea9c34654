#pragma once

// Where a client looks for hooks, and what it finds there.

#include <map>
#include <string>
#include <vector>

#include "hook/clients/table.h"
#include "ops/clients/settings/client_settings.h"
#include "ops/query/finding.h"

namespace tacet {

/// The `tacet-hook` beside this program.
std::string hookProgram();

/// The root of the repository that holds the current folder, or else that folder.
std::string projectRoot();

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
SettingsSource readSettingsSource(const std::string& path, SettingsScope scope,
                                  const HookFormat& format = {});

/// The paths of the files in a folder whose names end so, in order. None if it is no folder.
std::vector<std::string> filesEndingIn(const std::string& folder, std::string_view ending);

/// The strongest file that gives a value at this path of keys, or null.
const SettingsSource* deciding(const SettingsSources& sources, std::initializer_list<std::string_view> keys);

enum class HooksLost : std::uint8_t { Project, Unmanaged, All };
/// Takes those entries out. If there were any, it adds the cause as a problem.
void dropHooks(SettingsSources& sources, HooksLost lost, const std::string& cause, const std::string& remedy,
               Findings& causes);
/// The same for one file.
void dropHooks(SettingsSource& source, const std::string& cause, const std::string& remedy, Findings& causes);

/// Whether root owns it, and nobody else may write to it. Some clients ask that of a managed file.
bool onlyRootWrites(const std::string& path);

enum class HookChange : std::uint8_t { Install, Uninstall };

/// How the hook is registered with one client. Each is constant data in that client's folder.
struct Registration {
  Runtime runtime;
  std::span<const std::string_view> programs;  ///< The commands that start it.
  std::string_view fileName;                   ///< Of its settings, below its own folder and a project's.
  std::string_view projectFolder;              ///< If it is not named as its own folder is.
  HookFormat format;
  std::string_view projectWaryKey;  ///< `HookCommand::waryKey`, for a project's settings.
  std::string_view flag;            ///< An option that stands for `--client` with its name, if it has one.
  std::string_view afterInstall;    ///< What the user must still do, if anything.
  /// For a client that runs no commands as hooks, these two take the place of `format`.
  std::vector<FileEdit> (*editPlugin)(const std::string& path, HookChange change) = nullptr;
  SettingsSource (*readPlugin)(const std::string& path, SettingsScope scope) = nullptr;
  /// Adds the files that it reads besides the user's and the project's. `folder` is its own. May be null.
  void (*addSources)(const std::string& folder, SettingsSources& sources) = nullptr;
  /// Takes out the entries that it would not run, and adds each cause as a problem. What cannot be told is a
  /// warning.
  void (*dropSkipped)(const std::string& folder, SettingsSources& sources, Findings& causes) = nullptr;
  /// A problem if registering would harm the client on this machine, and a warning if that cannot be told.
  /// May be null.
  std::optional<Finding> (*harm)() = nullptr;

  /// The events that tacet asks it for.
  std::vector<EventType> events() const;
  /// Its program on PATH, or else its own folder if that exists: what shows that it is installed.
  std::optional<std::string> foundAt() const;
  /// Its own folder. Throws if neither the client's variable nor HOME is set.
  std::string userFolder() const;
  std::string userFile() const;
  std::string projectFile() const;
  /// What it takes to register `hookProgram()` in `path`, or to take every `tacet-hook` out of it: the edits
  /// in the order to save them, that of `path` last. Writes nothing.
  std::vector<FileEdit> edits(const std::string& path, HookChange change) const;
  /// Each settings file that it would read in the current folder, if `folder` were its own.
  SettingsSources sources(const std::string& folder) const;
  /// The events for which these files run no `tacet-hook`, or run it only in part.
  std::vector<std::string> unregisteredEvents(const SettingsSources& files) const;
};

}  // namespace tacet
