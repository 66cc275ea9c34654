// The index's part in telling what is missing: it picks out the few logs and claims that need a look.

#include "ops/query/index/columns.h"
#include "ops/query/index/conditions.h"
#include "ops/query/index/index.h"

namespace tacet {
namespace {

void noteMark(HeldLog& held, Columns row) {
  switch (const auto kind = row.take<Mark>()) {
    case Mark::Actor:
      held.actors.insert(row.maybe<Identifier>().value_or(Identifier()));
      break;
    case Mark::Repository:
      held.repositories.insert(row.take<Digest>());
      break;
    case Mark::RootTag:
      held.rootTags.insert(row.text());
      break;
    case Mark::Gap:
      if (const auto reason = enumNamed<GapReason>(row.text())) held.gapReasons.insert(*reason);
      break;
    case Mark::Unscanned:
      held.unscanned = UnscannedCalls::parse(row.text());
      break;
    case Mark::FileKey:
    case Mark::RepositoryKey:
    case Mark::ActorKey:
      held.keys.emplace(kind, row.take<Identifier>());
      break;
    default:
      break;
  }
}

}  // namespace

std::vector<HeldLog> Index::heldLogs(const Filter& filter, const std::string& chosen,
                                     const std::vector<SqlValue>& values) {
  const Database& database = tables_.database();
  const std::string only = filter.log ? " AND log = (SELECT +id FROM logs WHERE path = ?)" : "";
  std::vector<SqlValue> bound = values;
  if (filter.log) bound.emplace_back(tables_.keyOf(*filter.log));
  std::vector<HeldLog> found;
  ask([&] {
    found.clear();
    Statement marks = database.prepare("SELECT kind, name FROM marks WHERE log = ?");
    Statement claim = database.prepare("SELECT * FROM claims WHERE log = ? AND store = ?");
    for (Statement row = database.prepare(
             "SELECT log, logKey, runtime, startedAt, lastSeenAt, records, unreadRecords, gaps, "
             "repository NOT NULL, imported, chains.lastSeq, head, brokenLinks "
             "FROM chains JOIN sessions USING(log) WHERE log IN (" +
                 chosen + ")" + only,
             bound);
         row.step();) {
      Columns c(row);
      const Count log = c.take();
      const SessionFile* file = tables_.file(log);
      if (file == nullptr) continue;
      HeldLog& held = found.emplace_back(
          HeldLog{*file, c.take(), c.maybe<Runtime>(), c.take<Timestamp>(), c.take<Timestamp>(), c.take(),
                  c.take(), c.take(), c.take<bool>(), c.take<bool>(), c.take(), c.text(), c.take()});
      for (marks.bind({log}); marks.step();) noteMark(held, Columns(marks));
      for (claim.bind({held.key, storeKeyOf(file->from)}); claim.step();) {
        Columns columns(claim);
        held.claim = LogClaim::read(columns);
      }
    }
  });
  return found;
}

std::vector<HeldLog> Index::suspectLogs(const Filter& filter) {
  return heldLogs(filter,
                  "SELECT log FROM chains WHERE flawed UNION SELECT chains.log FROM claims CROSS JOIN chains "
                  "ON logKey = claims.log AND chains.store = claims.store WHERE NOT settled",
                  {});
}

std::vector<HeldLog> Index::logsMarked(const Filter& filter, Mark kind) {
  return heldLogs(filter, "SELECT log FROM marks WHERE kind = ?", {kind});
}

std::vector<HeldLog> Index::logsWithGaps(const Filter& filter, const std::set<GapReason>& reasons) {
  std::vector<SqlValue> values{Mark::Gap};
  for (const GapReason reason : reasons) values.emplace_back(std::string(nameOf(reason)));
  return heldLogs(filter, "SELECT log FROM marks WHERE kind = ? AND name IN " + placesFor(reasons.size()),
                  values);
}

std::vector<HeldLog> Index::misdatedLogs(const Filter& filter) {
  return heldLogs(
      filter,
      "SELECT log FROM sessions WHERE lastSeenAt > ? UNION SELECT chains.log FROM main.claims INDEXED "
      "BY misdated_claims CROSS JOIN "
      "chains ON logKey = claims.log AND chains.store = claims.store WHERE misdated",
      {Timestamp{Timestamp::now().ms + kDayMs}});
}

std::vector<HeldLog> Index::repeatingLogs(const Filter& filter) {
  return heldLogs(
      filter,
      "SELECT m.log FROM marks m CROSS JOIN chains h ON h.log = m.log AND h.store != '' "
      "CROSS JOIN logs a ON a.id = h.log CROSS JOIN logs b ON b.session = a.session AND b.id != a.id "
      "CROSS JOIN chains i ON i.log = b.id AND i.store = h.store "
      "CROSS JOIN sessions s ON s.log = h.log CROSS JOIN sessions t ON t.log = i.log "
      "WHERE m.kind = ? AND m.name = ? AND s.startedAt < t.lastSeenAt AND t.startedAt < s.lastSeenAt",
      {Mark::Gap, std::string(nameOf(GapReason::HookMissed))});
}

std::vector<SessionFile> Index::emptyLogs() {
  std::vector<SessionFile> found;
  ask([&] {
    found.clear();
    for (Statement row = tables_.database().prepare("SELECT id FROM logs WHERE size = 0"); row.step();) {
      if (const SessionFile* file = tables_.file(row.integer(0))) found.push_back(*file);
    }
  });
  return found;
}

std::vector<HeldLog> Index::logsUnderOtherKeys(const Filter& filter, const std::set<Identifier>& linkKeyIds,
                                               const std::set<Mark>& kinds) {
  if (kinds.empty()) return {};
  // Only the names between those keys are read. No identifier has a later letter than the tilde.
  std::string ranges = "(''";
  std::vector<SqlValue> values;
  for (const Identifier& key : linkKeyIds) {
    ranges += ", ?), (?";
    values.insert(values.end(), {key, key});
  }
  values.insert(values.end(), kinds.begin(), kinds.end());
  return heldLogs(filter,
                  "SELECT log FROM (VALUES " + ranges + ", '~')) CROSS JOIN main.marks WHERE kind IN " +
                      placesFor(kinds.size()) + " AND name > column1 AND name < column2",
                  values);
}

std::vector<LogClaim> Index::claimsWithoutLogs(const std::optional<Identifier>& session) {
  const auto key = session ? std::optional(keyOfName(*session)) : std::nullopt;
  std::vector<LogClaim> found;
  ask([&] {
    found.clear();
    for (Statement row =
             tables_.database().prepare("SELECT claims.* FROM main.claims u INDEXED BY unsettled_claims "
                                        "CROSS JOIN claims USING(log, store) "
                                        "WHERE NOT u.settled AND u.session = coalesce(?, u.session) AND NOT "
                                        "EXISTS (SELECT 1 FROM chains "
                                        "WHERE logKey = u.log AND store = u.store) ORDER BY u.log, u.store",
                                        {key});
         row.step();) {
      Columns columns(row);
      found.push_back(LogClaim::read(columns));
    }
  });
  return found;
}

std::map<std::string, LedgerExtent, std::less<>> Index::ledgers() {
  std::map<std::string, LedgerExtent, std::less<>> found;
  ask([&] {
    found.clear();
    for (const LedgerSource& source : tables_.ledgers()) found[source.store].source = &source;
    const Database& database = tables_.database();
    for (Statement row = database.prepare("SELECT store, id, lastSeq, lastAt FROM ledgers"); row.step();) {
      Columns c(row);
      if (const auto known = found.find(c.text()); known != found.end())
        known->second = {known->second.source, c.maybe<Identifier>(), c.take(), c.maybe<Timestamp>()};
    }
    for (Statement row = database.prepare("SELECT * FROM ledgerFlaws"); row.step();) {
      Columns c(row);
      if (const auto known = found.find(c.text()); known != found.end()) {
        known->second.flaws.push_back(
            {c.take(), c.take(), c.take<bool>(), c.maybe<Timestamp>(), c.maybe<Timestamp>()});
      }
    }
    for (Statement row = database.prepare("SELECT * FROM ledgerNotes"); row.step();) {
      Columns c(row);
      if (const auto known = found.find(c.text()); known != found.end()) {
        known->second.notes.push_back({c.take<MissingCause>(), c.take(), c.maybe<GapReason>(), c.take(),
                                       c.maybe<Timestamp>(), c.maybe<Timestamp>(), c.text()});
      }
    }
  });
  return found;
}

std::map<std::string, std::string> Index::acts(std::string_view action) {
  std::map<std::string, std::string> found;
  ask([&] {
    found.clear();
    for (Statement row = tables_.database().prepare("SELECT name, line FROM acts WHERE action = ?",
                                                    {std::string(action)});
         row.step();) {
      found.emplace(row.text(0), row.text(1));
    }
  });
  return found;
}

}  // namespace tacet
