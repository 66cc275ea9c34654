#include "ops/clients/registration.h"

#include "hook/worktree/repository.h"
#include "store/error.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {

SettingsSource readSettingsSource(const std::string& path, SettingsScope scope) {
  try {
    const ClientSettings file(path);
    SettingsSource source{
        .path = path, .scope = scope, .entries = file.entries(), .json = JsonDocument(file.text())};
    for (const auto& [name, value] : source.json["env"].members())
      source.variables[std::string(name)] = value.string() ? std::string(value.text()) : value.canonical();
    return source;
  } catch (const Error& error) {
    return {.path = path, .scope = scope, .error = error.what()};
  }
}

void dropHooks(SettingsSources& sources, HooksLost lost, const std::string& cause, const std::string& remedy,
               Findings& causes) {
  bool dropped = false;
  for (SettingsSource& source : sources) {
    if (lost == HooksLost::Unmanaged && source.managed()) continue;
    dropped = dropped || !source.entries.empty();
    source.entries.clear();
  }
  if (dropped) causes.push_back({"hooks enabled", Health::Problem, cause, remedy});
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

SettingsSources Registration::sources(const std::string& userFile) const {
  SettingsSources files{readSettingsSource(userFile, SettingsScope::User)};
  const std::string project = projectFile();
  if (resolvedPath(project) != resolvedPath(files.front().path))
    files.push_back(readSettingsSource(project, SettingsScope::Project));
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

}  // namespace tacet
