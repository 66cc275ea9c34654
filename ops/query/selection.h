#pragma once

// What export, erasure and retention choose sessions by.

#include <map>
#include <set>
#include <vector>

#include "ops/cli/command.h"
#include "store/session_records.h"

namespace tacet {

struct SessionFacts {
  SessionFile file;
  std::optional<Identifier> log;  ///< Nothing if no record can be read.
  Count records = 0;
  Timestamp startedAt;
  Timestamp lastSeenAt;
  std::set<Identifier> actors;  ///< Everyone whom it ever ran for.
  std::optional<Identifier> linkKeyId;
  Identifier tenant;                        ///< Its first record's or, on a server, its ingest key's.
  std::map<Identifier, Count> earlierLogs;  ///< With their records. Only `erasableSessions` fills it in.
};

/// Nothing if the log is gone or empty.
std::optional<SessionFacts> factsOf(const SessionFile& file);
std::vector<SessionFacts> factsOfAll(const Layout& layout);

/// Those with a log that the ledger lists or that was cosigned here, and that is neither held nor erased.
std::set<Identifier> sessionsWithLostLogs(const Layout& layout);

/// Each way that the link keys at hand would have recorded this person.
std::set<Identifier> spellingsOfActor(const Layout& layout, const Settings& settings, std::string_view name);

/// Keeps the person's sessions. Returns false, and says so on stderr, if there are some whose actor was
/// digested under a link key that is not at hand.
bool keepActor(std::vector<SessionFacts>& sessions, const Layout& layout, const Settings& settings,
               std::string_view name);

Option tenantOption();
/// Keeps the sessions of `--tenant`, if that is given.
void keepTenant(std::vector<SessionFacts>& sessions, const Invocation& call);

/// Throws if there is no store, so that a mistyped folder is not made into one.
Layout existingStore(const Invocation& call);

/// Whether the store can be signed here, as a read-only copy or one without keys cannot.
bool canSign(const Layout& layout);

/// Seals what it can of these sessions, if `canSign`. A refusal is printed, and leaves the earlier seals to
/// go by.
void sealFirst(const Invocation& call, const std::vector<SessionFile>& sessions);

}  // namespace tacet
