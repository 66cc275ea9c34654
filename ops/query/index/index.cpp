#include "ops/query/index/index.h"

#include <utility>

#include "config/text.h"
#include "ops/query/index/columns.h"
#include "ops/query/index/conditions.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "ops/query/usage.h"
#include "store/log.h"

namespace tacet {
namespace {

std::string numberOf(Mark kind) {
  return std::to_string(static_cast<int>(kind));
}

SessionSummary summaryFrom(Columns& row, const SessionFile& file) {
  SessionSummary s;
  s.id = file.id;
  if (file.from) s.machine = file.from->machine;
  s.runtime = row.maybe<Runtime>();
  s.actorId = row.maybe<Identifier>().value_or(Identifier());
  s.model = row.maybe<Identifier>();
  s.startedAt = row.take<Timestamp>();
  s.lastSeenAt = row.take<Timestamp>();
  s.ended = row.take<bool>();
  for (Count* count : {&s.prompts, &s.toolCalls, &s.errors, &s.filesChanged, &s.gaps, &s.unreadRecords}) {
    *count = row.take();
  }
  s.imported = row.take<bool>();
  s.missingRecords = row.take();
  s.repository = row.maybe<Digest>();
  s.branch = row.maybe<Digest>();
  s.records = row.take();
  row.take();  // Its compactions.
  if (const Count apiErrors = row.take(); apiErrors > 0) s.apiErrors = apiErrors;
  return s;
}

void readReview(Columns& row, ListedEvent& event) {
  const std::string words = row.text();
  for (std::string_view rest = words; !rest.empty();) {
    const std::string_view word = takeUntil(rest, ' ');
    if (const auto reason = enumNamed<CallReason>(word)) {
      event.reasons.push_back(*reason);
    } else if (const auto label = Identifier::parse(word)) {
      event.labels.push_back(*label);
    }
  }
  event.mode = row.maybe<PermissionMode>();
  event.asked = row.take<bool>();
}

void addCapability(Stats& stats, Mark kind, std::string_view name) {
  if (kind == Mark::Available) stats.available.emplace(name);
  if (kind == Mark::Used) stats.used.emplace(name);
  if (kind == Mark::Lost) stats.lost.emplace(name);
}

void countAction(Stats& stats, std::string_view action) {
  if (action == PromptRecorded::kAction) ++stats.turns;
  if (action == ContextCompacted::kAction) ++stats.compactions;
}

/// Fills in the records, reading each log once. An event whose record has gone since is dropped.
void readRecords(std::vector<ListedEvent>& events) {
  std::map<std::string_view, std::map<Count, ListedEvent*>> wanted;
  for (ListedEvent& event : events) wanted[event.file.path][event.cursor.seq] = &event;
  for (auto& [path, bySeq] : wanted) {
    const auto file = File::openToRead(std::string(path));
    if (!file) continue;
    const LineReader lines(*file);
    const auto visit = [&left = bySeq](std::string_view line) {
      auto record = decodeRecord(line);
      if (const auto event = left.extract(record ? record->seq : 0))
        event.mapped()->record = std::move(*record);
      return !left.empty();
    };
    lines.forwards(visit, offsetOfRecord(lines, bySeq.begin()->first));
  }
  std::erase_if(events, [](const ListedEvent& event) { return event.record.seq == 0; });
}

ListedUse readUse(const SessionFile& file, Columns& c) {
  ListedUse listed{file, c.maybe<Identifier>().value_or(Identifier()), c.maybe<Runtime>()};
  listed.use = {c.take<UseKind>(),
                c.take<Identifier>(),
                c.maybe<Identifier>().value_or(Identifier()),
                {c.take(), c.take<Timestamp>()},
                c.take<Timestamp>(),
                c.take(),
                {c.take(), c.take(), c.take(), c.take()}};
  return listed;
}

bool fallsIn(const Use& use, const Filter& filter) {
  return use.lastAt >= filter.since && (!filter.until || use.first.at < filter.until);
}

}  // namespace

Index::Index(Layout layout, Look look) : tables_(std::move(layout), look) {
  catchUp();
}

void Index::catchUp() {
  fetched_.clear();
  stamps_.reset();
  if (RemoteStore* server = RemoteStore::current()) return server->catchUp();
  tables_.catchUp();
}

void Index::ask(const std::function<void()>& query) {
  if (RemoteStore::current() != nullptr) throw usageError("that cannot be asked with --server");
  tables_.read(query);
}

bool Index::recheck(const Filter& filter) {
  const Count before = corrections();
  if (RemoteStore* server = RemoteStore::current()) {
    remoteCorrections_ += server->one<Count>("recheck", "filter", filter);
    if (corrections() != before) fetched_.clear();
    return corrections() != before;
  }
  if (tables_.sawEveryLog()) return false;
  bool narrow = false;
  const auto lookAt = [&](const std::string& query, const std::vector<SqlValue>& values) {
    ask([&] {
      for (Statement row = tables_.database().prepare(query, values); row.step(); narrow = true)
        tables_.file(row.integer(0));
    });
  };
  if (filter.log) {
    lookAt("SELECT id FROM logs WHERE path = ?", {tables_.keyOf(*filter.log)});
  } else if (filter.since) {
    // As far as a doubt about a log reaches beyond its records.
    lookAt("SELECT log FROM sessions WHERE lastSeenAt >= ? AND +startedAt < coalesce(? + ?, 1 << 62)",
           {filter.since->ms - kDayMs, filter.until, kDayMs});
    narrow = true;
  }
  if (!narrow && !tables_.sawEveryLog()) tables_.lookAtEveryLog();
  return corrections() != before;
}

Statement Index::choose(FilterScope scope, const Filter& filter, const std::string& select,
                        const std::string& tail, RowsRead rows, const std::vector<SqlValue>& tailValues) {
  Conditions conditions(scope, filter, tables_, rows);
  conditions.values.insert(conditions.values.end(), tailValues.begin(), tailValues.end());
  return tables_.database().prepare(select + " WHERE " + conditions.text + " " + tail, conditions.values);
}

std::vector<ListedSession> Index::sessions(const Filter& filter, std::optional<Count> most) {
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::vector<ListedSession>>("sessions", "filter", filter, "most", most);
  std::vector<ListedSession> found;
  const auto list = [&] {
    found.clear();
    for (auto row = choose(FilterScope::Sessions, filter, "SELECT * FROM sessions",
                           "ORDER BY startedAt DESC, log", most ? RowsRead::Few : RowsRead::All);
         most != std::ssize(found) && row.step();) {
      Columns columns(row);
      if (const SessionFile* file = tables_.file(columns.take()))
        found.push_back({*file, summaryFrom(columns, *file)});
    }
  };
  ask(list);
  if (found.empty() && recheck(filter)) ask(list);
  return found;
}

std::vector<ListedSession> Index::latestSessions(Count most) {
  std::vector<ListedSession> found;
  ask([&] {
    found.clear();
    for (auto row = tables_.database().prepare(
             "SELECT * FROM sessions ORDER BY lastSeenAt DESC, startedAt DESC, log");
         most != std::ssize(found) && row.step();) {
      Columns columns(row);
      if (const SessionFile* file = tables_.file(columns.take()))
        found.push_back({*file, summaryFrom(columns, *file)});
    }
  });
  return found;
}

bool Index::hasSession(const Filter& filter) {
  if (RemoteStore::current() != nullptr) return !sessions(filter, 1).empty();
  bool found = false;
  const auto seek = [&] {
    found = choose(FilterScope::Sessions, filter, "SELECT 1 FROM sessions", "LIMIT 1", RowsRead::Few).step();
  };
  ask(seek);
  if (!found && recheck(filter)) ask(seek);
  return found;
}

SessionCounts Index::countSessions(const Filter& filter) {
  if (RemoteStore* server = RemoteStore::current()) {
    const auto counts = server->list<std::vector<Count>>("sessionCounts", "filter", filter);
    return wire::understood(counts.size() == 2 ? std::optional(SessionCounts{counts[0], counts[1]})
                                               : std::nullopt);
  }
  const auto count = [&](const std::string& tail, RowsRead rows) {
    Statement row = choose(FilterScope::Sessions, filter, "SELECT count(*) FROM sessions", tail, rows);
    return row.step() ? row.integer(0) : 0;
  };
  Filter rest = filter;
  rest.repositories.reset();
  const bool tallied = filter.repositories && !rest.choosesSessions() && !rest.choosesCalls() &&
                       rest.actions.empty() && !rest.since && !rest.until;
  SessionCounts counts;
  ask([&] {
    counts = {tallied && !tables_.isScoped() ? sessionsIn(*filter.repositories) : count("", RowsRead::All),
              count("AND gaps + unreadRecords + missingRecords > 0", RowsRead::Few)};
  });
  return counts;
}

/// The tally of the most used name, and the sessions that have only others.
Count Index::sessionsIn(const std::set<Digest>& repositories) {
  const std::string names = placesFor(repositories.size());
  std::vector<SqlValue> values(repositories.begin(), repositories.end());
  Statement most = tables_.database().prepare(
      "SELECT repository, sessions FROM tallies WHERE repository IN " + names + " ORDER BY sessions DESC",
      values);
  if (!most.step()) return 0;
  const std::string usual(most.text(0));
  values.clear();
  for (const Digest& name : repositories) {
    if (name.text() != usual) values.emplace_back(name);
  }
  const std::string others = placesFor(values.size());
  values.insert(values.end(), {Mark::Repository, usual});
  Statement rest =
      tables_.database().prepare("SELECT count(DISTINCT log) FROM marks m WHERE name IN " + others +
                                     " AND kind = ? AND NOT EXISTS (SELECT 1 FROM marks WHERE log = m.log "
                                     "AND kind = m.kind AND name = ?)",
                                 values);
  return most.integer(1) + (rest.step() ? rest.integer(0) : 0);
}

std::vector<SessionFile> Index::logsStartingWith(const std::vector<std::string>& prefixes) {
  std::map<std::string, SessionFile> byPath;
  const auto list = [&] {
    byPath.clear();
    Statement row = tables_.database().prepare("SELECT id FROM logs WHERE session >= ? AND session < ?");
    for (const std::string& prefix : prefixes) {
      // No identifier has a later letter.
      for (row.bind({prefix, prefix + "~"}); row.step();) {
        if (const SessionFile* file = tables_.file(row.integer(0))) byPath.emplace(file->path, *file);
      }
    }
  };
  ask(list);
  if (byPath.empty() && recheck({})) ask(list);
  std::vector<SessionFile> found;
  found.reserve(byPath.size());
  for (auto& [path, file] : byPath) found.push_back(std::move(file));
  return found;
}

std::optional<SessionFile> Index::lastActive() {
  const SessionFile* file = nullptr;
  ask([&] {
    file = nullptr;
    for (const std::int64_t until :
         {Timestamp::now().ms + kDayMs, std::numeric_limits<std::int64_t>::max()}) {
      auto row = tables_.database().prepare(
          "SELECT log FROM sessions WHERE lastSeenAt <= ? ORDER BY lastSeenAt DESC, log DESC", {until});
      while (file == nullptr && row.step()) file = tables_.file(row.integer(0));
    }
  });
  return file == nullptr ? std::nullopt : std::optional(*file);
}

std::vector<ListedEvent> Index::events(const Filter& filter, const EventPage& page) {
  using std::to_string;
  const bool newestFirst = page.order == Order::NewestFirst;
  if (RemoteStore* server = RemoteStore::current()) {
    return server->list<std::vector<ListedEvent>>("events", "filter", filter, "newestFirst", newestFirst,
                                                  "limit", wire::bound(page.limit), "offset", page.offset,
                                                  "after", page.after, "firstSeq", page.firstSeq);
  }
  const auto tail = [&] {
    std::string text = "AND seq >= " + to_string(page.firstSeq);
    if (const auto& after = page.after) {
      text += std::string(" AND (at, log, seq) ") + (newestFirst ? "< (" : "> (") + to_string(after->at.ms) +
              "," + to_string(tables_.logAt(after->log)) + "," + to_string(after->seq) + ")";
    }
    text += newestFirst ? " ORDER BY at DESC, log DESC, seq DESC" : " ORDER BY at, log, seq";
    return text + " LIMIT " + to_string(page.limit) + " OFFSET " + to_string(page.offset);
  };
  const std::string select =
      "SELECT at, log, seq, (SELECT actor FROM sessions WHERE log = events.log), tool, status, risk, "
      "durationMs, callSeq, reasons, mode, asked FROM events";
  std::vector<ListedEvent> found;
  ask([&] {
    found.clear();
    for (auto row = choose(FilterScope::Events, filter, select, tail(),
                           filter.since ? RowsRead::Few : RowsRead::All);
         row.step();) {
      Columns c(row);
      const EventCursor cursor{c.take<Timestamp>(), c.take(), c.take()};
      if (const SessionFile* file = tables_.file(cursor.log)) {
        found.push_back({{cursor.at, tables_.placeOf(cursor.log), cursor.seq},
                         *file,
                         c.maybe<Identifier>().value_or(Identifier()),
                         {},
                         c.maybe<Identifier>(),
                         c.maybe<CallStatus>(),
                         c.maybe<Risk>(),
                         c.maybe<Count>(),
                         c.maybe<Count>()});
        readReview(c, found.back());
      }
    }
  });
  readRecords(found);
  return found;
}

std::vector<ListedUse> Index::uses(const Filter& filter, const std::set<UseKind>& kinds,
                                   const std::function<bool(UseKind, const Identifier&)>& wanted) {
  constexpr std::size_t kMostNamesSought = 1000;
  const std::string select =
      "SELECT log, logId, runtime, kind, name, uses.actor, seq, at, lastAt, count, unknown, succeeded, "
      "failed, refused FROM uses CROSS JOIN sessions USING(log)";
  const std::set<UseKind> sought = wanted && !filter.log ? kinds : std::set<UseKind>();
  std::vector<ListedUse> found;
  ask([&] {
    found.clear();
    std::vector<SqlValue> names;
    for (const UseKind kind : sought) {
      for (const Identifier& name : distinct<Identifier>("name", "main.uses WHERE kind = ?", {kind})) {
        if (wanted(kind, name)) names.emplace_back(name);
      }
    }
    const bool byName = !sought.empty() && names.size() <= kMostNamesSought;
    std::string tail = byName ? "AND name IN " + placesFor(names.size()) + " AND kind IN " : "AND +kind IN ";
    tail += placesFor(kinds.size()) + " ORDER BY at, log, seq, kind, name";
    if (!byName) names.clear();
    names.insert(names.end(), kinds.begin(), kinds.end());
    for (auto row = choose(FilterScope::Sessions, filter, select, tail,
                           byName ? RowsRead::Few : RowsRead::All, names);
         row.step();) {
      Columns c(row);
      const SessionFile* file = tables_.file(c.take());
      if (file == nullptr) continue;
      ListedUse listed = readUse(*file, c);
      if (fallsIn(listed.use, filter) && (!wanted || wanted(listed.use.kind, listed.use.name)))
        found.push_back(std::move(listed));
    }
  });
  return found;
}

std::vector<LogExtent> Index::extents() {
  if (RemoteStore* server = RemoteStore::current()) return server->list<std::vector<LogExtent>>("extents");
  std::vector<LogExtent> found;
  ask([&] {
    found.clear();
    for (auto row = tables_.database().prepare("SELECT log, logId, records, lastSeq FROM sessions");
         row.step();) {
      Columns c(row);
      if (const SessionFile* file = tables_.file(c.take()))
        found.push_back({file->path, c.maybe<Identifier>().value_or(Identifier()), c.take(), c.take()});
    }
  });
  return found;
}

std::map<std::string, Count> Index::countEvents(const Filter& filter) {
  std::map<std::string, Count> counts;
  ask([&] {
    counts.clear();
    for (auto row = choose(FilterScope::Events, filter, "SELECT action FROM events"); row.step();) {
      ++counts[std::string(row.text(0))];
    }
  });
  return counts;
}

std::map<EventSort, Count> Index::countEventSorts(const Filter& filter) {
  std::map<EventSort, Count> counts;
  ask([&] {
    counts.clear();
    EventSort sort;
    for (auto row =
             choose(FilterScope::Events, filter, "SELECT action, observed, status, apiError FROM events");
         row.step();) {
      sort.action = row.text(0);
      sort.observed = row.text(1);
      sort.failed = row.integer(2) >= static_cast<Count>(CallStatus::Failed) || row.integer(3) != 0;
      ++counts[sort];
    }
  });
  return counts;
}

std::map<Timestamp, ActivitySpan> Index::activity(const Filter& filter, Count stretchMs) {
  std::map<Timestamp, ActivitySpan> stretches;
  const auto stretchOf = [&](Count ms) -> ActivitySpan& { return stretches[{ms - ms % stretchMs}]; };
  ask([&] {
    stretches.clear();
    for (auto row = choose(FilterScope::Events, filter, "SELECT at, status, apiError FROM events");
         row.step();) {
      Columns columns(row);
      ActivitySpan& activity = stretchOf(columns.take());
      const auto status = columns.maybe<CallStatus>();
      activity.apiErrors += columns.take();
      ++activity.events;
      if (status) ++activity.calls;
      if (status == CallStatus::Failed || status == CallStatus::Refused) ++activity.errors;
    }
    // A response that several logs hold counts once, as in `stats`.
    const std::string select =
        "SELECT at, input, cacheWrite, cacheRead, output, max(input + cacheWrite + cacheRead + output) FROM "
        "responses";
    for (auto row = choose(FilterScope::Sessions, filter, select, "AND NOT inherited GROUP BY id");
         row.step();) {
      Columns columns(row);
      const auto at = columns.take<Timestamp>();
      if (at < filter.since || (filter.until && at >= filter.until)) continue;
      auto& tokens = stretchOf(at.ms).tokens;
      tokens = tokens.value_or(UsageCounts()) += columns.counts();
    }
  });
  return stretches;
}

Count Index::countApiErrors(const Filter& filter) {
  Count found = 0;
  ask([&] {
    auto row = choose(FilterScope::Events, filter, "SELECT count(*) FROM events", "AND apiError");
    found = row.step() ? row.integer(0) : 0;
  });
  return found;
}

Stats Index::stats(const Filter& filter, Counting counting) {
  const bool whole = counting == Counting::WholeSessions;
  std::string during;
  if (!whole && filter.since) during += " AND at >= " + std::to_string(filter.since->ms);
  if (!whole && filter.until) during += " AND at < " + std::to_string(filter.until->ms);
  Stats stats;
  const auto forEach = [&](const std::string& select, const std::string& tail,
                           const std::function<void(Columns, const Statement&)>& visit) {
    for (auto row = choose(FilterScope::Sessions, filter, select, tail); row.step();)
      visit(Columns(row), row);
  };
  ask([&] {
    stats = {};
    forEach("SELECT prompts, compactions FROM sessions", "", [&](Columns c, const Statement&) {
      ++stats.sessions;
      if (!during.empty()) return;
      stats.turns += c.take();
      stats.compactions += c.take();
    });
    if (!during.empty()) {
      forEach("SELECT action FROM events", during,
              [&](Columns, const Statement& row) { countAction(stats, row.text(0)); });
    }
    // The second spelling reads the index of all calls, which is the slower way to those of a few sessions.
    const bool few = filter.log || filter.logGroup || filter.actors || filter.repositories;
    for (auto row = choose(whole ? FilterScope::Sessions : FilterScope::Events, filter,
                           "SELECT tool, status, durationMs FROM events",
                           few ? "AND status NOT NULL" : "AND status > -1");
         row.step();) {
      Columns c(row);
      CallStats& tool = stats.tools[c.take<Identifier>()];
      const auto status = c.take<CallStatus>();
      tool.add(status, c.maybe<Count>());
    }
    forEach("SELECT latencyMs FROM turns", during,
            [&](Columns c, const Statement&) { stats.turnLatency.add(c.take()); });
    // SQLite takes a group's other columns from the row that has the maximum.
    forEach(
        "SELECT input, cacheWrite, cacheRead, output, contextDepth, max(input + cacheWrite + cacheRead + "
        "output) FROM responses",
        whole ? "GROUP BY id" : "AND NOT inherited GROUP BY id HAVING 1" + during,
        [&](Columns c, const Statement&) {
          stats.tokens = stats.tokens.value_or(UsageCounts()) += c.counts();
          stats.peakContext = std::max(stats.peakContext, c.maybe<Count>());
        });
    const std::string capabilities =
        "AND +kind BETWEEN " + numberOf(Mark::Available) + " AND " + numberOf(Mark::Lost);
    forEach("SELECT DISTINCT kind, name FROM marks", capabilities,
            [&](Columns c, const Statement& row) { addCapability(stats, c.take<Mark>(), row.text(1)); });
  });
  for (const auto& [name, tool] : stats.tools) stats.calls += tool;
  return stats;
}

std::map<std::string, SessionUsage> Index::usage(const Filter& filter) {
  std::map<std::string, SessionUsage> found;
  const auto forEach = [&](Statement row, const auto& visit) {
    while (row.step()) {
      Columns c(row);
      const SessionFile* file = tables_.file(c.take());
      if (file == nullptr) continue;
      const auto [entry, isNew] = found.try_emplace(file->path);
      if (isNew) entry->second.sessionId = file->id.text();
      if (isNew && file->from) entry->second.tenant = file->from->tenant.text();
      visit(c, entry->second);
    }
  };
  ask([&] {
    found.clear();
    const std::string responses =
        "SELECT log, id, coalesce(model, ''), at, input, cacheWrite, cacheRead, output, contextDepth, "
        "microUsd, inherited FROM responses";
    const std::string sharing =
        " WHERE log IN (SELECT log FROM responses WHERE id IN (SELECT id FROM responses";
    forEach(filter.logGroup ? choose(FilterScope::Sessions, filter, responses)
            : filter.choosesSessions() || filter.since
                ? choose(FilterScope::Sessions, filter, responses + sharing, "))")
                : tables_.database().prepare(responses),
            [](Columns& c, SessionUsage& usage) {
              usage.responses.push_back({c.text(), c.text(), c.take<Timestamp>(), c.counts(),
                                         c.maybe<Count>(), c.maybe<Count>(), c.take<bool>()});
            });
    forEach(choose(FilterScope::Sessions, {.logGroup = filter.logGroup},
                   "SELECT log, model, at, since, microUsd FROM costs"),
            [](Columns& c, SessionUsage& usage) {
              usage.costs.push_back({c.text(), c.take<Timestamp>(), c.take<Timestamp>(), c.take()});
            });
  });
  return found;
}

}  // namespace tacet
