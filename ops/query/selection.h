#pragma once

// What export, erasure and retention choose sessions by.

#include <map>
#include <set>
#include <vector>

#include "config/settings.h"
#include "ops/query/people.h"
#include "store/layout.h"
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
  bool whole = false;                       ///< None of its records is unreadable, or absent before the last.
};

/// Nothing if the log is gone or empty.
std::optional<SessionFacts> factsOf(const SessionFile& file);
std::vector<SessionFacts> factsOfAll(const Layout& layout);

/// The rows of the person with this id, address or name. An id that an ingest key or a row has is never taken
/// for a name. Throws a usage error if it is several people's.
std::vector<const RosterRow*> rowsOfActor(const People& people, const Layout& layout, std::string_view name);

/// What a new key of that tenant is to name: for a name on the roster its address, and otherwise the text.
std::string personForKey(const Settings& settings, const Identifier& tenant, std::string_view name);
/// Any other text becomes a digest that no row of a roster can have.
bool isIdOrAddress(std::string_view person);

/// Every id of this person: the roster's, and their address under each link key at hand. They are looked up
/// among that tenant's people if one is given.
std::set<Identifier> spellingsOfActor(const Layout& layout, const Settings& settings, std::string_view name,
                                      const std::optional<Identifier>& tenant = {});

/// Whether an ingest key in use names its person under a link key that is not at hand.
bool namesPeopleUnderOtherKeys(const Layout& layout, const Settings& settings);

/// Keeps the person's sessions. Returns a warning if some could not be searched, since their actor was
/// digested under a link key that is not at hand.
std::optional<std::string> keepActor(std::vector<SessionFacts>& sessions, const Layout& layout,
                                     const Settings& settings, std::string_view name,
                                     const std::optional<Identifier>& tenant = {});

/// Keeps all if no tenant is given.
void keepTenant(std::vector<SessionFacts>& sessions, const std::optional<std::string>& tenant);

}  // namespace tacet
