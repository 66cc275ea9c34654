#include "hook/worktree/root_commit.h"

#include <sys/stat.h>

#include "config/text.h"
#include "hook/worktree/git.h"
#include "store/platform.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kHistoryWalkTime{3};

/// One clone's entry in the cache: a stamp, and the root unless git ran out of time.
class RootCache {
 public:
  RootCache(const Repository& repository, const Layout& layout, const LinkKey& key)
      : repository_(repository),
        common_(repository.commonFolder()),
        path_(layout.cache() + "/roots/" + key.digest(Linkable::Repository, common_).value.text()) {
    // Another clone in the same place has another config file.
    struct stat config {};
    if (::stat((common_ + "/config").c_str(), &config) == 0)
      stamp_ = std::to_string(config.st_ino) + "-" + std::to_string(changedNanoseconds(config)) + " ";
  }

  std::optional<CommitId> root() {
    if (stamp_.empty() || pathExists(common_ + "/shallow")) return std::nullopt;
    const std::string entry = isReadable(path_) ? readFile(path_).value_or("") : "";
    if (entry.starts_with(stamp_)) return CommitId::parse(entry.substr(stamp_.size()));
    std::string output;
    try {
      Git(repository_.root(), std::chrono::steady_clock::now() + kHistoryWalkTime)
          .run({"--no-replace-objects", "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"}, "",
               [&output](std::string_view part) { output += part; });
    } catch (const GitError& error) {
      if (error.reason() == GapReason::ScanTimedOut) learned_ = stamp_;
      return std::nullopt;
    }
    learned_ = stamp_ + std::string(trimmed(output));
    return CommitId::parse(trimmed(output));
  }

  /// Sessions may save at once, so each has its own `draft`.
  void save(const std::string& draft) const {
    if (learned_) replaceFile(path_, *learned_, Durability::Unsynced, draft);
  }

 private:
  const Repository& repository_;
  std::string common_;
  std::string path_;
  std::string stamp_;
  std::optional<std::string> learned_;
};

}  // namespace

std::optional<CommitId> rootCommitOf(const Repository& repository, const Layout& layout, const LinkKey& key) {
  return RootCache(repository, layout, key).root();
}

Digest rootDigest(const CommitId& root, const LinkKey& key) {
  return key.digest(Linkable::Repository, "root " + root.text());
}

Count rootTagOf(const CommitId& root) {
  return std::stol(root.text().substr(0, 4), nullptr, 16);
}

std::vector<Body> identifyRepositories(const HookEvent& event, const Observations& observed,
                                       const std::vector<Repository>& scanned, const Store& store,
                                       const Identifier& session) {
  const LinkKey& key = store.linkKey();
  const auto markerOf = [&](const Digest& name) {
    return store.layout().sessionCache(session) + "/repository-" + name.value.text();
  };
  std::vector<Body> records;
  const auto identify = [&](const std::optional<Repository>& repository) {
    if (!repository) return;
    const Digest name = repository->digest(key);
    const std::string known = markerOf(name) + ".known";
    // Before its first commit a repository has no root, so each turn's end asks again.
    if (!createMarker(markerOf(name)) && (event.kind != EventKind::Stop || pathExists(known))) return;
    RootCache cache(*repository, store.layout(), key);
    if (const auto root = cache.root(); root && createMarker(known))
      records.emplace_back(RepositoryIdentified{name, rootDigest(*root, key), rootTagOf(*root)});
    cache.save(markerOf(name) + ".tmp");
  };
  if (event.kind == EventKind::SessionStart || event.kind == EventKind::Stop)
    identify(Repository::containing(event.cwd));
  for (const Repository& repository : scanned) identify(repository);
  const auto isNew = [&](const EditedFile& file) {
    return file.repository && !pathExists(markerOf(*file.repository));
  };
  if (event.kind == EventKind::ToolResult && std::ranges::any_of(observed.editedFiles, isNew)) {
    for (const EditTarget& target : event.calls.front().edits)
      identify(locate(resolvedPath(target.path, event.cwd)).repository);
  }
  return records;
}

}  // namespace tacet
