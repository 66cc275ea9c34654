#include "ops/clients/registration.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "config/settings.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/text/errors.h"
#include "ops/transcript/folders.h"
#include "store/file.h"
#include "store/platform.h"

namespace tacet {

SettingsSource readSettingsSource(const std::string& path, SettingsScope scope, const HookFormat& format) {
  try {
    const ClientSettings settings(path, format);
    if (format.refusesBom && settings.file().hasBom())
      throw Error(path + " starts with a byte order mark, so the client cannot read it");
    SettingsSource source{.path = path,
                          .scope = scope,
                          .entries = settings.entries(),
                          .json = JsonDocument(settings.file().plainText())};
    for (const auto& [name, value] : source.json["env"].members())
      source.variables[std::string(name)] = value.string() ? std::string(value.text()) : value.canonical();
    return source;
  } catch (const Error& error) {
    return {.path = path, .scope = scope, .error = error.what()};
  }
}

std::vector<std::string> filesEndingIn(const std::string& folder, std::string_view ending) {
  std::vector<std::string> paths;
  if (!isFolder(folder) || !isReadable(folder)) return paths;
  const std::string start = folder + "/";
  for (const std::string& name : listFolder(folder)) {
    if (name.ends_with(ending)) paths.push_back(start + name);
  }
  return paths;
}

const SettingsSource* deciding(const SettingsSources& sources, std::initializer_list<std::string_view> keys) {
  const auto found = std::find_if(sources.rbegin(), sources.rend(), [keys](const SettingsSource& source) {
    Json value = source.json.root();
    for (const std::string_view key : keys) value = value[key];
    return value.given();
  });
  return found == sources.rend() ? nullptr : &*found;
}

void dropHooks(SettingsSource& source, const std::string& cause, const std::string& remedy,
               Findings& causes) {
  if (source.entries.empty()) return;
  source.entries.clear();
  if (causes.empty() || causes.back().message != cause)
    causes.push_back({"hooks enabled", Health::Problem, cause, remedy});
}

void dropHooks(SettingsSources& sources, HooksLost lost, const std::string& cause, const std::string& remedy,
               Findings& causes) {
  for (SettingsSource& source : sources) {
    if (lost == HooksLost::Unmanaged && source.managed()) continue;
    if (lost == HooksLost::Project && source.scope != SettingsScope::Project) continue;
    dropHooks(source, cause, remedy, causes);
  }
}

bool onlyRootWrites(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && status.st_uid == 0 &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string projectRoot() {
  const std::string here = resolvedPath(".");
  const auto repository = Repository::containing(here);
  return repository ? repository->root() : here;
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

std::optional<std::string> Registration::foundAt() const {
  const std::string path = processVariable("PATH").value_or("");
  for (const std::string_view folder : split(path, ':')) {
    for (const std::string_view name : programs) {
      std::string program = std::string(folder) + "/" + std::string(name);
      if (folder.starts_with('/') && ::access(program.c_str(), X_OK) == 0 && !isFolder(program))
        return program;
    }
  }
  const std::string own = clientOf(runtime).folder();
  return isFolder(own) ? std::optional(own) : std::nullopt;
}

std::string Registration::userFolder() const {
  const Client& client = clientOf(runtime);
  if (std::string folder = client.folder(); !folder.empty()) return folder;
  const std::string other = client.folderVariable.empty() ? "" : " or " + std::string(client.folderVariable);
  throw usageError("no folder for the client's settings: set HOME" + other);
}

std::string Registration::userFile() const {
  return userFolder() + "/" + std::string(fileName);
}

std::string Registration::projectFile() const {
  const std::string_view folder = projectFolder.empty() ? clientOf(runtime).folderName : projectFolder;
  return projectRoot() + "/" + std::string(folder) + "/" + std::string(fileName);
}

std::vector<FileEdit> Registration::edits(const std::string& path, HookChange change) const {
  if (editPlugin != nullptr) return editPlugin(path, change);
  ClientSettings settings(path, format);
  if (change == HookChange::Uninstall) return {settings.removeHooks()};
  const Client& client = clientOf(runtime);
  const std::string folder = parentOf(std::filesystem::absolute(path).lexically_normal().string());
  const bool inProject =
      lastPartOf(folder) == client.folderName && resolvedPath(folder) != resolvedPath(client.folder());
  const HookCommand command{.program = hookProgram(),
                            .waryClient = client.failsClosed ? nameOf(runtime) : "",
                            .waryKey = inProject ? projectWaryKey : ""};
  return {settings.registerHook(command, events())};
}

SettingsSources Registration::sources(const std::string& folder) const {
  const auto read = [this](const std::string& path, SettingsScope scope) {
    return readPlugin != nullptr ? readPlugin(path, scope) : readSettingsSource(path, scope, format);
  };
  SettingsSources files{read(folder + "/" + std::string(fileName), SettingsScope::User)};
  const std::string project = projectFile();
  if (resolvedPath(project) != resolvedPath(files.front().path))
    files.push_back(read(project, SettingsScope::Project));
  if (addSources != nullptr) addSources(folder, files);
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
