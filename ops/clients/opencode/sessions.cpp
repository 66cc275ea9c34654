#include "ops/clients/opencode/sessions.h"

#include <algorithm>
#include <map>

#include "ops/transcript/database.h"
#include "ops/transcript/folders.h"
#include "ops/transcript/lines.h"

namespace tacet::opencode {
namespace {

/// Ends a circle of parents, which only a damaged database has.
constexpr int kDeepestNesting = 64;

constexpr const char* kAllSessions = R"(
    SELECT id, parent_id, directory, version, time_created, time_updated,
           (SELECT max(time_updated) FROM message WHERE session_id = session.id) AS last_message
    FROM session ORDER BY id)";

/// It measures each thread, which would cost too much for all.
constexpr const char* kOneSession = R"(
    WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT session.id FROM session, family WHERE parent_id = family.id)
    SELECT id, parent_id, directory, version, time_created, time_updated,
           (SELECT max(time_updated) FROM message WHERE session_id = session.id) AS last_message,
           (SELECT 1 + total(length(CAST(data AS BLOB))) FROM part WHERE session_id = session.id) AS bytes
    FROM session WHERE id IN family ORDER BY id)";

std::vector<Source> listThreads(const std::string& path, const char* query, const std::string& parameter) {
  std::vector<Source> sources;
  if (!ForeignDatabase::isOne(path)) return sources;
  const ForeignDatabase database(path);
  int tables = 0;
  database.forEachRow("SELECT name FROM sqlite_master WHERE name IN ('session', 'message', 'part')", "",
                      [&tables](Node /*row*/) { ++tables; });
  if (tables != 3) return sources;

  std::map<std::string, std::string> parents;
  database.forEachRow(query, parameter, [&](Node row) {
    const std::string id(row["id"].text());
    if (const auto parent = row["parent_id"].text(); !parent.empty()) parents.emplace(id, parent);
    sources.push_back(
        {.sessionId = id,
         .cwd = std::string(row["directory"].text()),
         .startedAt = readTime(row["time_created"]).value_or(Timestamp{}),
         .modifiedAt =
             std::max(readTime(row["time_updated"]), readTime(row["last_message"])).value_or(Timestamp{}),
         .bytes = row["bytes"].integer().value_or(0),
         .version = std::string(row["version"].text())});
  });
  for (Source& source : sources) {
    if (parents.contains(source.sessionId)) source.agentId = source.sessionId;
    for (int depth = 0; depth < kDeepestNesting && parents.contains(source.sessionId); ++depth)
      source.sessionId = parents.at(source.sessionId);
  }
  return sources;
}

std::string dataFolder() {
  if (const auto moved = processVariable("XDG_DATA_HOME")) return *moved + "/opencode";
  const auto home = processVariable("HOME");
  return home ? *home + "/.local/share/opencode" : "";
}

}  // namespace

bool namesItsDatabase(std::string_view fileName) {
  return fileName == "opencode.db" || (fileName.starts_with("opencode-") && fileName.ends_with(".db"));
}

/// The folder is not a root itself, since it also holds whole worktrees.
std::vector<std::string> databases(const Settings& /*settings*/) {
  const std::string folder = dataFolder();
  std::vector<std::string> paths;
  const auto named = processVariable("OPENCODE_DB");
  if (named && (named->starts_with('/') || !folder.empty()))
    paths.push_back(named->starts_with('/') ? *named : folder + "/" + *named);
  if (folder.empty()) return paths;
  paths.push_back(folder + "/opencode.db");
  if (!isFolder(folder) || !isReadable(folder)) return paths;
  for (const std::string& name : listFolder(folder)) {
    if (name != "opencode.db" && namesItsDatabase(name)) paths.push_back(folder + "/" + name);
  }
  return paths;
}

std::vector<Source> sessionsIn(const std::string& path) {
  return listThreads(path, kAllSessions, "");
}

std::vector<Source> threadsOf(const std::string& path, const std::string& sessionId) {
  return listThreads(path, kOneSession, sessionId);
}

}  // namespace tacet::opencode
