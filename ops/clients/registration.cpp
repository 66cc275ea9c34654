#include "ops/clients/registration.h"

#include <algorithm>

#include "hook/worktree/repository.h"
#include "store/error.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {

SettingsSource readSettingsSource(const std::string& path) {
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

std::string hookProgram() {
  return parentOf(executablePath()) + "/tacet-hook";
}

std::vector<EventType> Registration::events() const {
  std::vector<EventType> wanted;
  for (const EventType& event : clientOf(runtime).events) {
    if (event.timeoutSeconds > 0) wanted.push_back(event);
  }
  return wanted;
}

std::string Registration::userFile() const {
  const Client& client = clientOf(runtime);
  if (const std::string folder = client.folder(); !folder.empty())
    return folder + "/" + std::string(fileName);
  throw Error("no folder for the client's settings: set HOME or " + std::string(client.folderVariable),
              Error::Kind::Usage);
}

std::string Registration::projectFile() const {
  const std::string here = resolvedPath(".");
  const auto repository = Repository::containing(here);
  const std::string root = repository ? repository->root() : here;
  return root + "/" + std::string(clientOf(runtime).folderName) + "/" + std::string(fileName);
}

SettingsSources Registration::sources() const {
  SettingsSources files{readSettingsSource(userFile())};
  const std::string project = projectFile();
  if (resolvedPath(project) != resolvedPath(files.front().path)) files.push_back(readSettingsSource(project));
  if (addSources != nullptr) addSources(project, files);
  return files;
}

std::vector<std::string> Registration::unregisteredEvents(const SettingsSources& files) const {
  std::vector<std::string> missing;
  for (const EventType& event : events()) missing.emplace_back(event.name);
  for (const SettingsSource& source : files) {
    for (const HookEntry& entry : source.entries) {
      if (!entry.narrowed) std::erase(missing, entry.event);
    }
  }
  return missing;
}

const SettingsSource* disablingSource(const SettingsSources& sources) {
  // Only the organisation's own file can turn off hooks that the organisation registered.
  const bool managedHooks =
      std::ranges::any_of(sources, [](const SettingsSource& s) { return s.managed && !s.entries.empty(); });
  const auto found = std::ranges::find_if(sources, [managedHooks](const SettingsSource& s) {
    return managedHooks ? s.managed && s.disablesHooks : s.disablesHooks || (s.managed && s.managedHooksOnly);
  });
  return found == sources.end() ? nullptr : &*found;
}

bool Registration::isComplete() const {
  const SettingsSources files = sources();
  return unregisteredEvents(files).empty() && disablingSource(files) == nullptr;
}

}  // namespace tacet
