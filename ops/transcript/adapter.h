#pragma once

// The contract between tacet and one runtime's transcripts. Nothing outside an adapter branches on the
// runtime. Each is in its client's folder under ops/clients/.

#include <string>
#include <vector>

#include "config/settings.h"
#include "ops/transcript/event.h"

namespace tacet {

struct Adapter;

/// One thread of one session: a file, or a session's rows in a database.
struct Source {
  const Adapter* adapter = nullptr;
  std::string path;
  std::string sessionId;
  std::string agentId;  ///< Empty for the session's main thread.
  std::string cwd;
  std::string branch;
  std::string parentId;       ///< The session that it says it was forked from.
  bool copiesParent = false;  ///< It begins with its parent's history, rather than a reference to it.
  Timestamp startedAt;
  Timestamp modifiedAt;
  Count bytes = 0;  ///< Of the file, unless the adapter has measured the thread's own part of it.
  /// It is read only if its session has no other source, which would hold the same messages.
  bool spare = false;
  /// Its subagents' lines are among its own, and their events name them. See `separateThreads`.
  bool mixed = false;
  std::string subagentFolder;  ///< Where its subagents' files would be.
  std::string version;         ///< Of the client that began it.
};

/// Where reading can be taken up again. It is cached, so it holds no path and no content.
struct ReadPosition {
  Count offset = 0;
  Count line = 0;
  Timestamp at;
  std::string memory;  ///< The adapter's own counters.
};

enum class Wanted : std::uint8_t {
  Everything,
  Usage,  ///< Only `Usage`, `Cost` and `Compaction` need be emitted.
};

struct ReadRequest {
  Wanted wanted = Wanted::Everything;
  ReadPosition from;
  /// Where a fork's parent may be, besides near the fork itself.
  std::vector<std::string> roots;
};

struct ReadResult {
  /// Before any call that still awaits its result, so the events after it will be emitted again.
  ReadPosition next;
  Count badLines = 0;
  std::vector<Count> firstBadLines;  ///< By number, up to a limit.
  Count firstBadTime = 0;            ///< The first line whose time could not be read. It is not a bad line.
  bool forkUnresolved = false;
};

struct Adapter {
  Runtime runtime;
  /// Raised whenever the same file would give other events. Records carry it.
  std::string_view rules;
  /// Whether a fork may copy history with nothing to mark it but its unchanged ids and times.
  bool copiesUnmarked = false;

  /// The folders and files that hold this machine's transcripts. They need not exist.
  std::vector<std::string> (*roots)(const Settings& settings);
  /// The files of one session, found without reading more than the start of any. Null if it runs no hook.
  std::vector<std::string> (*filesOf)(const std::string& root, const std::string& sessionId);
  /// None if the file is not this runtime's. It reads only the file's start.
  std::vector<Source> (*recognise)(const std::string& path);
  /// Emits events in the source's order, in bounded memory. Throws `Error` if the source cannot be opened.
  ReadResult (*read)(const Source& source, const ReadRequest& request, const EventSink& sink);
  /// The roots in one of the client's own folders. Null if it runs no hook, so that no such folder is met.
  std::vector<std::string> (*rootsIn)(const std::string& folder) = nullptr;
  /// With `rootsIn`: the setting that names the one place to look, if there is one.
  std::string Settings::*rootSetting = nullptr;

  /// Whether a file in one of its roots can be a transcript. Null if it keeps nothing else there.
  bool (*mayBeItsOwn)(std::string_view path) = nullptr;
  /// Whether its database could have this name. Null if it has none.
  bool (*namesItsDatabase)(std::string_view fileName) = nullptr;
  /// Stands in for `recognise` on what `filesOf` gives, where a file holds other sessions too.
  std::vector<Source> (*threadsOf)(const std::string& path, const std::string& sessionId) = nullptr;
  /// The client changes and deletes what it has written, so reading can never be taken up again.
  bool rewrites = false;
};

}  // namespace tacet
