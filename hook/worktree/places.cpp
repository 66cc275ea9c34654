#include "hook/worktree/places.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "config/settings.h"
#include "config/text.h"
#include "hook/lines/line_recorder.h"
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

/// The folders that the command may start in.
std::vector<std::string> startsOf(const ShellReach& reach, const std::string& cwd) {
  std::vector<std::string> starts;
  starts.reserve(reach.starts.size());
  for (const std::string& start : reach.starts) starts.push_back(std::filesystem::path(cwd) / start);
  return starts.empty() ? std::vector{cwd} : starts;
}

/// Links are left as they are.
std::string absoluteFrom(const std::string& start, std::string path) {
  if (path == "~" || path.starts_with("~/")) path.replace(0, 1, processVariable("HOME").value_or("~"));
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return std::filesystem::path(start) / path;
}

bool leadsToAFolder(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_directory(path, absent);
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

/// What a pattern matches. Else it names a file that is yet to be made, or is gone, in the folders that
/// match.
std::vector<std::string> pathsFor(const std::string& pattern) {
  std::vector<std::string> paths = matchesOf(pattern);
  if (!paths.empty()) return paths;
  for (const std::string& folder : matchesOf(parentOf(pattern)))
    paths.push_back(folder + "/" + std::string(lastPartOf(pattern)));
  return paths.empty() ? std::vector{pattern} : paths;
}

class Expansion {
 public:
  void addWritten(const std::string& pattern, const std::string& contents = "") {
    for (const std::string& path : pathsFor(pattern)) {
      if (named.written.size() >= kMaxNotedFiles) return;
      if (!written_.emplace(path, contents).second) continue;
      named.written.push_back({resolvedPath(path), contents});
      addFolderOf(path);
    }
  }

  void addTransfer(const std::string& from, const std::string& to) {
    for (const std::string& destination : pathsFor(to)) {
      const bool intoFolder = leadsToAFolder(destination);
      // The command itself may make the folder first.
      const bool mayBeFolder = intoFolder || !isReadable(destination);
      for (const std::string& source : pathsFor(from)) {
        if (named.written.size() >= kMaxNotedFiles) return;
        const std::string contents = leadsToAFolder(source) ? source : "";
        if (!intoFolder) addWritten(destination, contents);
        if (mayBeFolder) addWritten(destination + "/" + std::string(lastPartOf(source)), contents);
      }
    }
  }

  void addRemoved(const std::string& pattern) {
    namespace fs = std::filesystem;
    for (const std::string& path : pathsFor(pattern)) {
      if (named.removed.size() >= kMaxNotedFiles) return;
      addFolderOf(path);
      std::error_code absent;
      const fs::file_status status = fs::symlink_status(path, absent);
      if (fs::is_directory(status)) {
        named.removed.push_back({resolvedPath(path), path});
      } else if (fs::exists(status)) {
        named.removed.push_back({resolvedPath(parentOf(path)) + "/" + std::string(lastPartOf(path)), ""});
      }
    }
  }

  NamedFiles named;

 private:
  void addFolderOf(const std::string& path) {
    named.folders.insert(leadsToAFolder(path) ? path : parentOf(path));
  }

  std::set<std::pair<std::string, std::string>> written_;
};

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

NamedFiles namedFiles(const ShellReach& reach, const std::string& cwd) {
  Expansion expansion;
  expansion.named.incomplete = reach.incomplete;
  for (const std::string& start : startsOf(reach, cwd)) {
    if (!reach.starts.empty() && leadsToAFolder(start)) expansion.named.folders.insert(start);
    for (const std::string& pattern : reach.folders) {
      for (std::string& folder : matchesOf(absoluteFrom(start, pattern)))
        expansion.named.folders.insert(std::move(folder));
    }
    for (const std::string& path : reach.written) expansion.addWritten(absoluteFrom(start, path));
    for (const auto& [from, to] : reach.transfers)
      expansion.addTransfer(absoluteFrom(start, from), absoluteFrom(start, to));
    for (const std::string& path : reach.removed) expansion.addRemoved(absoluteFrom(start, path));
  }
  return std::move(expansion.named);
}

Worktrees worktreesReached(const NamedFiles& named, const std::optional<Repository>& here) {
  Worktrees worktrees{.incomplete = named.incomplete};
  for (const std::string& folder : named.folders) {
    const auto repository = Repository::containing(folder);
    if (repository && (!here || here->root() != repository->root())) addWorktree(repository, worktrees);
  }
  return worktrees;
}

std::set<Digest> namesOf(const std::vector<NamedPath>& paths, const LinkKey& key) {
  std::set<Digest> names;
  for (const NamedPath& named : paths) {
    // A name is put after a folder, which may be a worktree's root.
    const Location top = locate(named.contents.empty() ? named.path : named.path + "/");
    if (!top.repository) continue;
    const Digest worktree = top.repository->worktreeDigest(key);
    names.insert(fileIn(worktree, key.digest(Linkable::Path, top.name)));
    if (named.contents.empty()) continue;
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(named.contents, error), end;
         !error && entry != end && names.size() < kMaxNotedFiles; entry.increment(error)) {
      const std::string name = top.name + entry->path().string().substr(named.contents.size() + 1);
      names.insert(fileIn(worktree, key.digest(Linkable::Path, name)));
    }
  }
  return names;
}

std::vector<Sighting> sightFiles(const std::vector<NamedPath>& paths, const LinkKey& key,
                                 LineRecorder* lines) {
  std::vector<Sighting> seen;
  std::uintmax_t room = kMaxSightedBytes;
  for (const NamedPath& named : paths) {
    if (seen.size() == kMaxSightedFiles) break;
    const Location file = locate(named.path);
    std::error_code hasNoSize;
    const std::uintmax_t size = std::filesystem::file_size(file.absolute, hasNoSize);
    if (!file.repository || file.name.starts_with(".git/") || (!hasNoSize && size > room)) continue;
    if (!hasNoSize) room -= size;
    const FileView view = viewFile(file.absolute, key, Deadline::max());
    if (view.state == FileState::Unread) continue;
    if (lines != nullptr) lines->noteFile(file, view);
    seen.push_back({file.repository->worktreeDigest(key), key.digest(Linkable::Path, file.name), view.content,
                    view.changedAt, view.modifiedAt});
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
