#include "hook/worktree/places.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "config/settings.h"
#include "config/text.h"
#include "hook/worktree/file_view.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxSearchedEntries = 4096;
constexpr std::size_t kMaxNotedFiles = 1000;
constexpr std::size_t kMaxSightedFiles = 64;
constexpr std::uintmax_t kMaxSightedBytes = 4 << 20;

void addWorktree(const std::optional<Repository>& repository, Worktrees& worktrees) {
  if (!repository || std::ranges::count(worktrees.found, repository->root(), &Repository::root) > 0) return;
  if (worktrees.found.size() < kMaxOtherWorktrees) {
    worktrees.found.push_back(*repository);
  } else {
    worktrees.incomplete = true;
  }
}

/// Each path from each folder that the command may start in. Links are left as they are.
std::set<std::string> absolutePaths(const std::vector<std::string>& paths, const ShellReach& reach,
                                    const std::string& cwd) {
  std::set<std::string> absolute;
  const std::filesystem::path base(cwd);
  for (std::string path : paths) {
    if (path == "~" || path.starts_with("~/")) path.replace(0, 1, processVariable("HOME").value_or("~"));
    if (reach.starts.empty()) absolute.insert(base / path);
    for (const std::string& start : reach.starts) absolute.insert(base / start / path);
  }
  return absolute;
}

std::vector<std::string> matchesOf(const std::string& pattern) {
  glob_t matches{};
  std::vector<std::string> paths;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only its expansion of `~` is, which is not asked for.
  if (::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
    for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) paths.emplace_back(path);
  }
  ::globfree(&matches);
  // A name may hold a pattern's characters.
  if (paths.empty() && isReadable(pattern)) paths.push_back(pattern);
  return paths;
}

void addFilesAt(const std::string& path, const LinkKey& key, std::set<Digest>& names) {
  namespace fs = std::filesystem;
  std::error_code error;
  const bool isFolder = fs::is_directory(fs::symlink_status(path, error));
  const Location top = locate(isFolder ? resolvedPath(path)
                                       : resolvedPath(parentOf(path)) + "/" + std::string(lastPartOf(path)));
  if (!top.repository) return;
  names.insert(key.digest(Linkable::Path, top.name));
  if (!isFolder) return;
  for (fs::recursive_directory_iterator entry(top.absolute, error), end;
       !error && entry != end && names.size() < kMaxNotedFiles; entry.increment(error)) {
    names.insert(key.digest(Linkable::Path, top.name + entry->path().string().substr(top.absolute.size())));
  }
}

}  // namespace

Worktrees worktreesUnder(const std::string& folder) {
  namespace fs = std::filesystem;
  Worktrees worktrees;
  std::error_code error;
  std::size_t seen = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end && !worktrees.incomplete; entry.increment(error)) {
    const std::string path = entry->path();
    std::error_code unreadable;
    const bool searched = !lastPartOf(path).starts_with('.') && entry->is_directory(unreadable);
    const bool isRoot = searched && isReadable(path + "/.git");
    if (isRoot) addWorktree(Repository::containing(path), worktrees);
    if (!searched || isRoot || entry.depth() > 0) entry.disable_recursion_pending();
    if (++seen > kMaxSearchedEntries) worktrees.incomplete = true;
  }
  return worktrees;
}

Worktrees worktreesReached(const ShellReach& reach, const std::string& cwd,
                           const std::optional<Repository>& here) {
  std::vector<std::string> named = reach.folders;
  if (!reach.starts.empty()) named.emplace_back(".");
  std::set<std::string> folders;
  for (const std::string& pattern : absolutePaths(named, reach, cwd)) {
    for (std::string& folder : matchesOf(pattern)) folders.insert(std::move(folder));
  }
  for (const auto* paths : {&reach.written, &reach.removed}) {
    for (const std::string& path : absolutePaths(*paths, reach, cwd)) {
      std::error_code absent;
      folders.insert(std::filesystem::is_directory(path, absent) ? path : parentOf(path));
    }
  }
  Worktrees worktrees{.incomplete = reach.incomplete};
  for (const std::string& folder : folders) {
    const auto repository = Repository::containing(folder);
    if (repository && (!here || here->root() != repository->root())) addWorktree(repository, worktrees);
  }
  return worktrees;
}

std::set<Digest> existingFiles(const std::vector<std::string>& paths, const ShellReach& reach,
                               const std::string& cwd, const LinkKey& key) {
  std::set<Digest> names;
  for (const std::string& pattern : absolutePaths(paths, reach, cwd)) {
    for (const std::string& path : matchesOf(pattern)) {
      if (names.size() < kMaxNotedFiles) addFilesAt(path, key, names);
    }
  }
  return names;
}

std::set<Digest> writtenFiles(const ShellReach& reach, const std::string& cwd, const LinkKey& key) {
  std::set<Digest> names;
  for (const std::string& path : absolutePaths(reach.written, reach, cwd))
    names.insert(key.digest(Linkable::Path, locate(resolvedPath(path)).name));
  return names;
}

std::vector<Sighting> sightWrittenFiles(const ShellReach& reach, const std::string& cwd, const LinkKey& key) {
  std::vector<Sighting> seen;
  std::uintmax_t room = kMaxSightedBytes;
  for (const std::string& pattern : absolutePaths(reach.written, reach, cwd)) {
    std::vector<std::string> paths = matchesOf(pattern);
    if (paths.empty()) paths.push_back(pattern);
    for (const std::string& path : paths) {
      if (seen.size() == kMaxSightedFiles) return seen;
      const Location file = locate(resolvedPath(path));
      std::error_code hasNoSize;
      const std::uintmax_t size = std::filesystem::file_size(file.absolute, hasNoSize);
      if (!file.repository || (!hasNoSize && size > room)) continue;
      if (!hasNoSize) room -= size;
      const FileView view = viewFile(file.absolute, key, Deadline::max());
      if (view.state == FileState::Unread) continue;
      seen.push_back({file.repository->worktreeDigest(key), key.digest(Linkable::Path, file.name),
                      view.content, view.changedAt, view.modifiedAt});
    }
  }
  return seen;
}

bool isSubmodule(const Repository& repository) {
  return contains(repository.gitFolder(), "/modules/") &&
         repository.gitFolder() != repository.root() + "/.git";
}

std::set<Digest> placesAround(const Repository& repository, const LinkKey& key) {
  std::set<Digest> places{repository.worktreeDigest(key)};
  for (std::string folder = repository.root(); folder.size() > 1;) {
    folder = parentOf(folder);
    if (isSubmodule(repository) || !isReadable(folder + "/.git"))
      places.insert(key.digest(Linkable::Worktree, folder));
  }
  return places;
}

}  // namespace tacet
