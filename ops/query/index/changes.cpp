// The index's answers about files, commits and repositories.

#include <algorithm>
#include <span>

#include "config/text.h"
#include "ops/query/index/columns.h"
#include "ops/query/index/index.h"
#include "ops/query/index/model_switches.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"

namespace tacet {
namespace {

void readLines(Columns& row, ChangedFile& file) {
  file.lines = row.maybe<LineRuns>();
  const std::string paths = row.text();
  for (const std::string_view text : split(paths, ' ')) {
    if (const auto path = Digest::parse(text)) file.movedFrom.push_back(*path);
  }
}

}  // namespace

std::vector<Attribution> Index::changesTo(const std::set<Digest>& paths) {
  return RemoteStore::current() != nullptr ? fetchChanges("changesTo", paths) : changesBy("path", paths);
}

std::vector<Attribution> Index::changesLeaving(const std::set<Digest>& contents) {
  return RemoteStore::current() != nullptr ? fetchChanges("changesLeaving", contents)
                                           : changesBy("after", contents);
}

void Index::expectChanges(const std::set<Digest>& paths, const std::set<Digest>& contents) {
  if (RemoteStore::current() == nullptr) return;
  changesTo(paths);
  changesLeaving(contents);
}

std::vector<Attribution> Index::fetchChanges(const std::string& lookup, const std::set<Digest>& digests) {
  constexpr std::size_t kMostInARequest = 5000;
  auto& known = fetched_[lookup];
  std::vector<Digest> wanted;
  std::ranges::copy_if(digests, std::back_inserter(wanted),
                       [&](const Digest& one) { return !known.contains(one); });
  for (std::size_t done = 0; done < wanted.size(); done += kMostInARequest) {
    const auto some = std::span(wanted).subspan(done, std::min(kMostInARequest, wanted.size() - done));
    for (Attribution& change :
         RemoteStore::current()->list<std::vector<Attribution>>(lookup, "digests", some)) {
      const FileChange& made = change.file.change;
      known[lookup == "changesTo" ? made.path : made.after.value_or(Digest())].push_back(std::move(change));
    }
  }
  std::vector<Attribution> found;
  for (const Digest& digest : digests) std::ranges::copy(known[digest], std::back_inserter(found));
  std::ranges::stable_sort(found, {}, [](const Attribution& change) { return change.file.position.at; });
  return found;
}

std::vector<Attribution> Index::changesBy(const std::string& column, const std::set<Digest>& digests) {
  std::vector<Attribution> found;
  ask([&] {
    found.clear();
    Statement row = tables_.database().prepare(
        "SELECT log, seq, at, action, after, before, path, repository, linkKey, source, toolCall, actor, "
        "callSeq, "
        "(SELECT branch FROM sessions WHERE log = changes.log AND repository = changes.repository), "
        "(SELECT at FROM events WHERE log = changes.log AND seq = changes.callSeq), "
        "coalesce((SELECT substr(name, ?3 + 1) FROM marks WHERE log = changes.log AND kind = ?2 AND "
        "name < printf('%0*d', ?3, changes.at + 1) ORDER BY name DESC LIMIT 1), "
        "(SELECT model FROM sessions WHERE log = changes.log)), "
        "(SELECT runtime FROM sessions WHERE log = changes.log), "
        "CASE WHEN callSeq IS NULL OR source != ?4 THEN "
        "(SELECT at FROM events WHERE log = changes.log AND seq < changes.seq "
        "AND action IN ('agent.prompt.recorded', 'evidence.log.opened') ORDER BY seq DESC LIMIT 1) END, "
        "lines, movedFrom "
        "FROM changes WHERE " +
        column + " = ?1 ORDER BY log, seq, number");
    for (const Digest& digest : digests) {
      for (row.bind({digest, Mark::ModelSwitch, ModelSwitches::kTimeDigits, ChangeSource::Edit});
           row.step();) {
        Columns c(row);
        const SessionFile* file = tables_.file(c.take());
        if (file == nullptr) continue;
        found.push_back({file->id,
                         {{c.take(), c.take<Timestamp>()},
                          {c.take<FileAction>(), c.maybe<Digest>(), c.maybe<Digest>(), c.take<Digest>()},
                          c.maybe<Digest>(),
                          c.take<Identifier>(),
                          c.take<ChangeSource>(),
                          c.maybe<Identifier>(),
                          c.maybe<Identifier>().value_or(Identifier()),
                          c.maybe<Count>()},
                         file->from ? std::optional(file->from->machine) : std::nullopt,
                         c.maybe<Digest>(),
                         c.maybe<Timestamp>(),
                         file->from ? std::optional(file->from->tenant) : std::nullopt,
                         c.maybe<Identifier>(),
                         c.maybe<Runtime>(),
                         c.maybe<Timestamp>()});
        readLines(c, found.back().file);
      }
    }
  });
  std::ranges::stable_sort(found, {}, [](const Attribution& change) { return change.file.position.at; });
  return found;
}

std::set<Identifier> Index::sessionsThatMade(const std::vector<std::string>& commits) {
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::set<Identifier>>("sessionsThatMade", "commits", commits);
  std::set<Identifier> found;
  ask([&] {
    found.clear();
    Statement row = tables_.database().prepare("SELECT log FROM marks WHERE kind = ? AND name = ?");
    for (const std::string& commit : commits) {
      for (row.bind({Mark::Commit, commit}); row.step();) {
        if (const SessionFile* file = tables_.file(row.integer(0))) found.insert(file->id);
      }
    }
  });
  return found;
}

std::set<Digest> Index::repositoriesWithRoot(const Digest& root) {
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::set<Digest>>("repositoriesWithRoot", "root", root);
  return digestsFrom("repository", "roots WHERE root = ?", {root});
}

std::set<Digest> Index::rootsOf(const Digest& repository) {
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::set<Digest>>("rootsOf", "repository", repository);
  return digestsFrom("root", "roots WHERE repository = ?", {repository});
}

std::map<Digest, Digest> Index::latestRepositoryNames() {
  std::map<Digest, Digest> found;
  ask([&] {
    found.clear();
    std::map<Digest, Digest> byRoot;
    for (Statement row =
             tables_.database().prepare("SELECT roots.repository, min(root) FROM roots JOIN sessions "
                                        "USING(log) GROUP BY roots.repository "
                                        "HAVING min(root) = max(root) ORDER BY max(lastSeenAt) DESC, 1");
         row.step();) {
      Columns c(row);
      const auto name = c.take<Digest>();
      found.emplace(name, byRoot.try_emplace(c.take<Digest>(), name).first->second);
    }
  });
  return found;
}

std::set<Digest> Index::repositoriesChangedIn(const Digest& worktree, Timestamp since) {
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::set<Digest>>("repositoriesChangedIn", "worktree", worktree, "since", since);
  std::set<Digest> found;
  ask([&] {
    found = distinct<Digest>("repository", "worktrees WHERE worktree = ?", {worktree});
    Statement later = tables_.database().prepare(
        "SELECT 1 FROM worktrees WHERE worktree = ? AND repository = ? AND at >= ?");
    std::erase_if(found, [&](const Digest& name) { return !later.bind({worktree, name, since}).step(); });
  });
  return found;
}

std::set<Digest> Index::digestsFrom(const std::string& column, const std::string& rows,
                                    const std::vector<SqlValue>& values) {
  std::set<Digest> found;
  ask([&] { found = distinct<Digest>(column, rows, values); });
  return found;
}

}  // namespace tacet
