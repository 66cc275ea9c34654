#pragma once

// A session's transcript in memory, joined to its records in the way that reconciliation joins them.

#include <map>
#include <set>

#include "ops/clients/discovery.h"
#include "ops/graphql/engine/limits.h"
#include "store/digests.h"
#include "store/layout.h"
#include "store/record.h"

namespace tacet::graphql {

/// A `TranscriptEvent` that owns its text.
struct Passage {
  EntryKind kind{};
  std::size_t thread = 0;  ///< An index into `Transcript::sources`.
  Count line = 0;
  Timestamp at;
  std::string id;
  std::string text;
  std::string cwd;
  std::string tool;
  std::string json;  ///< A call's input, or a result as a hook would have been given it.
  Outcome outcome;
  bool prompt = false;
  std::optional<UsageCounts> usage;  ///< On a response's last reading.
};

class SessionContent {
 public:
  /// `found` has the one transcript, and must outlive this.
  SessionContent(const Layout& layout, const Identifier& session, const Discovery& found,
                 std::set<std::string>& warnings);

  const std::vector<Source>& threads() const { return threads_; }
  /// Thread by thread, in order.
  const std::vector<Passage>& passages() const { return passages_; }

  // What the transcript has of a record. Null if it has nothing.
  const Passage* call(const Record& record) const;
  const Passage* result(const Record& record) const;
  const Passage* prompt(const Record& record) const;
  const Passage* lastReply(const Record& record, Budget& budget) const;
  /// The call that started a subagent.
  const Passage* launch(const std::string& agentId) const;
  /// The transcript's id for an agent that the log may know only by a digest.
  std::string agentNamed(const std::string& recorded) const;

  /// The file in which the client saved a long result. Only the transcript's own folder is read.
  std::optional<std::string> savedOutput(const Passage& result, Budget& budget) const;
  /// Nothing for a database's row.
  std::optional<std::string_view> rawLine(const Passage& passage) const;

 private:
  void read(std::size_t thread, const Discovery& found, std::set<std::string>& warnings);
  void join(const Layout& layout, const Identifier& session, const Discovery& found);
  const Passage* ofCall(const Record& record, EntryKind kind) const;

  const std::vector<Source>& threads_;
  std::vector<Passage> passages_;
  std::optional<SessionKey> key_;
  std::map<std::pair<EntryKind, std::string>, std::size_t> passageById_;
  std::map<std::pair<EntryKind, Identifier>, std::size_t> passageByCall_;  ///< By the log's id for it.
  std::map<Count, std::size_t> promptBySeq_;
  mutable std::map<std::size_t, std::vector<std::string>> lines_;  ///< By thread.
};

/// The call that a record is about.
std::optional<Identifier> callIdOf(const Record& record);

}  // namespace tacet::graphql
