#pragma once

// Finding transcripts, and choosing each one's adapter. Nothing here writes.

#include <string>
#include <vector>

#include "ops/transcript/adapter.h"

namespace tacet {

/// One session's threads, its main one first.
struct Transcript {
  std::vector<Source> sources;

  const Source& main() const { return sources.front(); }
  const std::string& sessionId() const { return main().sessionId; }
  Timestamp modifiedAt() const;
};

struct Discovery {
  std::vector<Transcript> transcripts;  ///< Oldest first.
  std::vector<std::string> roots;       ///< For `ReadRequest::roots`.
  std::vector<std::string> problems;    ///< What could not be opened, for a person.
};

/// The transcripts in these files and folders, or with no paths, under the configured roots and those of
/// every folder that was met. A session's own file brings its subagents' with it. A named path that holds no
/// transcript is an error.
Discovery discover(const Settings& settings, const std::vector<std::string>& paths = {});

/// One session under the configured roots, at a cost that does not depend on how many others there are.
Discovery discoverSession(const Settings& settings, Runtime runtime, const std::string& sessionId);

/// The sessions' own files, without subagents', in these folders and beside these files: where the parent of
/// a fork may be.
Discovery discoverAround(const Settings& settings, const std::vector<std::string>& roots);

/// Gives each subagent of a `Source::mixed` a source of its own, for which it reads the file.
void separateThreads(Transcript& transcript);

/// What a person should be told about a read, if anything.
std::vector<std::string> warningsOf(const Source& source, const ReadResult& result);

/// The client's own folders that were met and hold transcripts. None if a setting says where to look.
std::vector<std::string> accountFolders(const Settings& settings, Runtime runtime);

}  // namespace tacet
