#include "ops/query/selection.h"

#include <algorithm>

#include "config/joining.h"
#include "config/text.h"
#include "ops/query/scope.h"
#include "ops/team/ingest_keys.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/error.h"
#include "store/keys.h"
#include "store/machine.h"
#include "store/session.h"

namespace tacet {

std::optional<SessionFacts> factsOf(const SessionFile& file) {
  SessionFacts facts{file};
  const auto session = readSession(file, [&facts](const Record& record) {
    if (!facts.log) {
      facts.log = record.log;
      facts.tenant = record.tenant;
    }
    if (const auto* started = record.as<SessionStarted>()) facts.actors.insert(started->actorId);
  });
  if (!session) return std::nullopt;
  if (session->header) {
    facts.actors.insert(session->header->actorId);
    facts.linkKeyId = session->header->linkKeyId;
  }
  if (file.from) facts.tenant = file.from->tenant;
  if (file.from && file.from->actor) facts.actors = {*file.from->actor};
  facts.records = session->records;
  facts.whole = session->unreadRecords + session->missingRecords == 0;
  facts.startedAt = session->startedAt;
  facts.lastSeenAt = session->lastSeenAt;
  return facts;
}

std::vector<SessionFacts> factsOfAll(const Layout& layout) {
  std::vector<SessionFacts> all;
  for (const SessionFile& file : sessionsInScope(layout)) {
    if (auto facts = factsOf(file)) all.push_back(std::move(*facts));
  }
  return all;
}

namespace {

/// What a search for one person can match, and where it is blind.
struct ActorSearch {
  std::set<Identifier> spellings;
  bool byAddress = false;
  std::set<std::optional<Identifier>> linkKeyIds;
  /// The actors of a server's ingest keys who were digested under a link key that is not at hand.
  std::set<Identifier> unmatchable;

  bool finds(const Identifier& actor) const { return spellings.contains(actor); }

  bool mayMiss(const SessionFacts& session) const {
    if (!byAddress) return false;
    if (session.file.from && session.file.from->actor) return unmatchable.contains(*session.file.from->actor);
    return !linkKeyIds.contains(session.linkKeyId) &&
           std::ranges::any_of(session.actors, &Identifier::digested);
  }
};

ActorSearch searchFor(const Layout& layout, const Settings& settings, std::string_view name,
                      const std::optional<Identifier>& tenant) {
  name = trimmed(name);
  if (name.empty()) throw usageError("--actor needs an id, an email address or a name");
  const People people = People::of(settings, tenant);
  ActorSearch search{.byAddress = true};
  const auto id = Identifier::parse(name);
  for (const RosterRow* row : rowsOfActor(people, layout, name)) {
    name = row->email;
    search.spellings.insert(row->actorIds.begin(), row->actorIds.end());
  }
  if (const auto plain = Identifier::parse(name)) return {.spellings = {*plain}};
  for (const LinkKey& key : knownLinkKeys(layout, settings)) {
    search.spellings.insert(key.actor(name));
    search.linkKeyIds.insert(key.id());
  }
  bool hasKey = false;
  for (const IngestKey& key : ingestKeysInScope(layout)) {
    if (!key.actor) continue;
    hasKey = hasKey || search.finds(*key.actor);
    if (key.linkKeyId && !search.linkKeyIds.contains(key.linkKeyId)) search.unmatchable.insert(*key.actor);
  }
  if (!id && !hasKey && !search.unmatchable.empty()) {
    throw Error(
        "cannot look for that address, since this server's keys name people under another link key; set "
        "TACET_LINK_KEY_FILE, or give the actorId from `tacet serve key list --json`");
  }
  return search;
}

}  // namespace

std::vector<const RosterRow*> rowsOfActor(const People& people, const Layout& layout, std::string_view name) {
  if (people.roster().rows().empty()) return {};
  const auto id = Identifier::parse(trimmed(name));
  if (!id) return people.called(name);
  std::set<std::string> addresses;
  for (const RosterRow& row : people.roster().rows()) {
    if (row.actorIds.contains(*id)) addresses.insert(row.email);
  }
  if (addresses.size() > 1) throw usageError("several people have that id; give one of " + joined(addresses));
  if (!addresses.empty()) return people.roster().byEmail(*addresses.begin());
  if (std::ranges::count(ingestKeysInScope(layout), id, &IngestKey::actor) > 0) return {};
  return people.called(name);
}

std::string personForKey(const Settings& settings, const Identifier& tenant, std::string_view name) {
  name = trimmed(name);
  if (name.empty()) throw usageError("--actor must name a person");
  const People people(
      People::of(settings).roster().keeping([&](const RosterRow& row) { return row.mayBeOf(tenant); }));
  const auto rows = rowsOfActor(people, Layout(settings.dir), name);
  const auto id = Identifier::parse(name);
  return rows.empty() || (id && people.roster().byActor(*id) != nullptr) ? std::string(name)
                                                                         : rows.front()->email;
}

bool isIdOrAddress(std::string_view person) {
  return Identifier::parse(person) || (contains(person, "@") && !contains(person, " "));
}

std::set<Identifier> spellingsOfActor(const Layout& layout, const Settings& settings, std::string_view name,
                                      const std::optional<Identifier>& tenant) {
  return searchFor(layout, settings, name, tenant).spellings;
}

bool namesPeopleUnderOtherKeys(const Layout& layout, const Settings& settings) {
  const std::vector<LinkKey> known = knownLinkKeys(layout, settings);
  return std::ranges::any_of(ingestKeysInScope(layout), [&](const IngestKey& key) {
    return !key.revokedAt && key.linkKeyId && std::ranges::count(known, *key.linkKeyId, &LinkKey::id) == 0;
  });
}

std::optional<std::string> keepActor(std::vector<SessionFacts>& sessions, const Layout& layout,
                                     const Settings& settings, std::string_view name,
                                     const std::optional<Identifier>& tenant) {
  const ActorSearch search = searchFor(layout, settings, name, tenant);
  Count unsearchable = 0;
  std::erase_if(sessions, [&](const SessionFacts& session) {
    if (std::ranges::any_of(session.actors, [&](const Identifier& actor) { return search.finds(actor); }))
      return false;
    if (search.mayMiss(session)) ++unsearchable;
    return true;
  });
  if (unsearchable == 0) return std::nullopt;
  return counted(unsearchable, "session") +
         " under another link key could not be searched; set TACET_LINK_KEY_FILE";
}

void keepTenant(std::vector<SessionFacts>& sessions, const std::optional<std::string>& tenant) {
  std::erase_if(sessions,
                [&](const SessionFacts& session) { return tenant && session.tenant.text() != *tenant; });
}

}  // namespace tacet
