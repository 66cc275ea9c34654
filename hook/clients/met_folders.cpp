#include "hook/clients/met_folders.h"

#include <unistd.h>

#include "config/settings.h"
#include "hook/worktree/repository.h"
#include "store/file.h"
#include "store/sha256.h"

namespace tacet {
namespace {

std::string fileNameFor(const std::string& path) {
  return sha256(path).text().substr(0, 16);
}

/// A file for each folder, so that no writer needs a lock. It goes by HOME alone: a timer has none of a
/// shell's other variables.
std::string listOfMetFolders(const std::string& store, Runtime runtime) {
  const auto home = processVariable("HOME");
  if (!home || !home->starts_with('/') || store.empty()) return {};
  return *home + "/.local/state/tacet-client-folders/" + fileNameFor(resolvedPath(store)) + "/" +
         std::string(nameOf(runtime)) + "/";
}

}  // namespace

void noteClientFolder(const std::string& store, Runtime runtime, const std::string& folder) {
  const std::string list = listOfMetFolders(store, runtime);
  if (list.empty() || folder.empty() || !pathExists(folder)) return;
  const std::string path = resolvedPath(folder);
  const std::string note = list + fileNameFor(path);
  if (readFile(note) != path)
    replaceFile(note, path, Durability::Unsynced, note + std::to_string(::getpid()));
}

void forgetClientFolder(const std::string& store, Runtime runtime, const std::string& folder) {
  const std::string list = listOfMetFolders(store, runtime);
  if (!list.empty()) removeFile(list + fileNameFor(resolvedPath(folder)));
}

std::vector<std::string> metClientFolders(const std::string& store, Runtime runtime) {
  const std::string list = listOfMetFolders(store, runtime);
  std::vector<std::string> folders;
  if (list.empty() || !pathExists(list)) return folders;
  for (const std::string& name : listFolder(list)) {
    // Any other file is a draft, or was emptied by a power cut.
    if (auto path = readFile(list + name); path && fileNameFor(*path) == name)
      folders.push_back(std::move(*path));
  }
  return folders;
}

}  // namespace tacet
