#pragma once

// A client runs every hook that is registered for an event, so one event can come several times. Copilot CLI
// also sends the very same bytes for two identical calls that start together. What tells the two apart is the
// turn's prompt, which has no twin: if it came N times, so does every other event, and each Nth counts.
//
// The latest events are listed in the session's cache, under the log's lock, and not synced.

#include <optional>
#include <string>

#include "hook/event.h"
#include "store/digests.h"
#include "store/file.h"
#include "store/layout.h"

namespace tacet {

class EventArrival {
 public:
  /// The event must have an `occurrence`. Throws if the cache cannot be used.
  EventArrival(const Layout& layout, const Identifier& session, const SessionKey& key,
               const HookEvent& event);

  /// Whether an earlier delivery stands for this one.
  bool isRepeat() const { return repeat_; }

  /// Call it once the event's records are on disk, so that a repeat makes up for a hook that failed.
  void commit() const;

 private:
  File list_;
  std::string entry_;
  bool repeat_ = false;
  bool startsAfresh_ = false;
};

}  // namespace tacet
