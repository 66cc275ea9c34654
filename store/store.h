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
/// A key that was lost is replaced, so that recording goes on, but only after a gap that says so.
/// If root opens another user's store, every write to it is refused.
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
  /// The same for a caller that holds the session's log. No erasure can take this key before the log is let
  /// go.
  SessionKey sessionKey(const Identifier& session, LogWriter& log) const;

  /// Locks the session's log. A new log is given its first record and then listed in the ledger, each synced
  /// with its folders. No evidence is written before that is done, so a log with only its first record is one
  /// whose opening may have been cut short, and it is finished here.
  LogWriter openSession(const Identifier& session, Runtime runtime) const;

  LogWriter openLedger() const;

  /// Where an operator's act is entered: the ledger. But an installation alone does not begin one, since the
  /// ledger is the store's identity, and the folder may be part of an image from which many machines start.
  LogWriter openLogOfAct(const Body& act) const;

  /// For a person: the lost keys that this object has replaced.
  const std::vector<std::string>& keyLosses() const { return keyLosses_; }

  /// What has been appended through this object since the last call, for delivery.
  std::deque<LogSlice> takeAppended() const { return std::exchange(appended_, {}); }

 private:
  void useLinkKey(std::string secret);
  void makeLinkKey();
  void takeOverInstalls(LogWriter& ledger) const;
  LogOpened header() const;
  AppendListener noteAppended() const;

  Settings settings_;
  Layout layout_;
  LinkKey linkKey_;
  Identifier actor_;
  Identifier tenant_;
  mutable std::deque<LogSlice> appended_;
  mutable std::vector<std::string> keyLosses_;
};

}  // namespace tacet
