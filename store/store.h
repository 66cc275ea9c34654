#pragma once

#include <deque>
#include <utility>

#include "config/settings.h"
#include "store/digests.h"
#include "store/layout.h"
#include "store/log.h"

namespace tacet {

/// A store opened for writing, under today's settings. It is created on first use.
/// Whoever holds two locks takes the session's before the ledger's. It is for one thread.
class Store {
 public:
  explicit Store(const Settings& settings);

  const Settings& settings() const { return settings_; }
  const Layout& layout() const { return layout_; }
  const LinkKey& linkKey() const { return linkKey_; }
  /// The enforcing human.
  const Identifier& actor() const { return actor_; }
  /// Who an operator's act is put down to: the actor if one is set, and otherwise whoever runs the command.
  Identifier operatorId() const;

  /// Makes the key if the session has none.
  SessionKey sessionKey(const Identifier& session) const;

  /// Locks the session's log. A new log is given its first record and then listed in the ledger, each synced
  /// with its folders. No evidence is written before that is done, so a log with only its first record is one
  /// whose opening may have been cut short, and it is finished here.
  LogWriter openSession(const Identifier& session, Runtime runtime) const;

  LogWriter openLedger() const;

  /// What has been appended through this object since the last call, for delivery.
  std::deque<LogSlice> takeAppended() const { return std::exchange(appended_, {}); }

 private:
  LogOpened header() const;
  AppendListener noteAppended() const;

  Settings settings_;
  Layout layout_;
  LinkKey linkKey_;
  Identifier actor_;
  Identifier tenant_;
  mutable std::deque<LogSlice> appended_;
};

}  // namespace tacet
