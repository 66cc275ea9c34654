#pragma once

// What a transcript says that a session did, with its content already reduced to hashes. Its size follows
// the number of calls and responses, not the transcript's bytes.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hook/event.h"
#include "ops/clients/discovery.h"

namespace tacet {

/// Where and when a transcript says something.
struct Place {
  std::size_t thread = 0;  ///< An index into `Transcript::sources`.
  Count line = 0;
  Timestamp at;
  std::string agentId;  ///< Empty for the session's main agent.
};

struct SeenCall {
  Place place;
  CallReport report;  ///< Its tool is empty if only the result was read.
  std::string cwd;
  HookView hookView{};
  std::optional<Timestamp> finishedAt;
  bool nameUnproven = false;
  std::optional<Place> resultPlace;
  bool nameProven = false;  ///< The client says which server has the tool, whatever the outcome.
  std::optional<PermissionMode> mode;
};

struct SeenPrompt {
  Place place;
  Hash text;
};

struct SeenNotice {
  Place place;
  Hash text;
  TaskNotification notification;
};

/// A response's largest reading, at the place of its first.
struct SeenResponse {
  Place place;
  Count lastLine = 0;
  std::string id;
  std::string model;
  UsageCounts counts;
  std::optional<Count> depth;
  std::optional<Count> microUsd;
  std::string bareId;  ///< As in `TranscriptEvent`.
};

struct SeenCost {
  Place place;
  std::string model;
  Count microUsd = 0;
  Timestamp since;
};

struct SeenCompaction {
  Place place;
  std::optional<Count> peakDepth;
};

/// How far a thread has been taken in.
struct Bookmark {
  ReadPosition position;
  Count lastLine = 0;  ///< Past `position` while a call awaits its result.
};

struct ThreadRead {
  ReadResult result;
  Count readBefore = 0;  ///< The last line that an earlier pass saw.
  Count lastLine = 0;
  Count inheritedThrough = 0;  ///< Lines up to this one are a fork's copy of its parent.
};

struct Activity {
  std::vector<ThreadRead> threads;
  std::vector<SeenCall> calls;
  std::vector<SeenPrompt> prompts;
  std::vector<SeenNotice> notices;
  std::vector<SeenResponse> responses;
  std::vector<SeenCost> costs;
  std::vector<SeenCompaction> compactions;

  bool inherited(const Place& place) const { return place.line <= threads[place.thread].inheritedThrough; }
  /// Takes the responses that `copied` accepts, and all that precedes them, for a parent's history.
  void inherit(const std::function<bool(const SeenResponse&)>& copied);
  /// The same for what the main thread has before both this line and this time.
  void inheritBefore(Count line, Timestamp at);

  /// The first and last times of its own prompts, calls and responses. Nothing if it has none.
  std::optional<std::pair<Timestamp, Timestamp>> span() const;
};

/// Reads each thread from its bookmark, or from its start if `bookmarks` is empty. Whatever happened up to
/// `erasedAt` is left out.
Activity readActivity(const Transcript& transcript, const std::vector<Bookmark>& bookmarks,
                      const std::vector<std::string>& roots, Timestamp erasedAt,
                      Wanted wanted = Wanted::Everything);

}  // namespace tacet
