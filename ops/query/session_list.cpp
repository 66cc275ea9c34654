#include "ops/query/session_list.h"

#include <algorithm>
#include <tuple>

#include "config/text.h"
#include "ops/query/scope.h"
#include "ops/query/selection.h"
#include "ops/text/wording.h"
#include "store/keys.h"

namespace tacet {
namespace {

class SessionMatcher {
 public:
  SessionMatcher(Index& index, const SessionQuestion& question, const std::vector<LinkKey>& keys,
                 LocalNames& names, const People& people)
      : words_(lowercased(question.words)), names_(names), people_(people) {
    Filter filter = question.filter;
    filter.words = question.words;
    for (const ListedSession& session : index.sessions(filter)) byActivity_.insert(session.file.path);
    for (const LinkKey& key : keys) {
      actors_.insert(key.actor(question.words));
      // A reader within a scope may not try names against the server's link key.
      if (currentScope() == nullptr) branches_.insert(key.digest(Linkable::Branch, question.words));
    }
  }

  bool matches(const SessionRow& row, SearchField field) const {
    const SessionSummary& session = row.summary;
    const auto tenant = tenantOf(row.file.from);
    const RosterRow* person = people_.find(session.actorId, tenant);
    switch (field) {
      case SearchField::Person:
        return actors_.contains(session.actorId) || begins(session.actorId.text()) ||
               (person != nullptr && (isIn(person->name) || begins(person->email)));
      case SearchField::Team:
        return person != nullptr && isIn(person->team);
      case SearchField::Tenant:
        return tenant && begins(tenant->text());
      case SearchField::Project:
        return session.repository &&
               (begins(session.repository->text()) || isIn(names_.project(session.repository).value_or("")));
      case SearchField::Branch:
        return session.branch && (branches_.contains(*session.branch) ||
                                  isIn(names_.branch(session.repository, session.branch).value_or("")));
      case SearchField::Session:
        return begins(row.file.id.text());
      case SearchField::Machine:
        return session.machine && begins(session.machine->text());
      case SearchField::Model:
        return session.model && isIn(session.model->text());
      case SearchField::Activity:
        break;
    }
    return byActivity_.contains(row.file.path);
  }

 private:
  bool isIn(std::string_view name) const { return contains(lowercased(name), words_); }
  /// A digest is found as it is shown, too.
  bool begins(std::string_view id) const {
    return lowercased(abbreviated(id)).starts_with(words_) || lowercased(id) == words_;
  }

  std::string words_;
  LocalNames& names_;
  const People& people_;
  std::set<std::string> byActivity_;
  std::set<Identifier> actors_;
  std::set<Digest> branches_;
};

std::optional<Identifier> senderOf(const std::optional<Provenance>& from) {
  return from ? std::optional(from->machine) : std::nullopt;
}

void addAbsentSessions(std::vector<SessionRow>& rows, const MissingEvidence& missing) {
  for (const Doubt& doubt : missing.doubts) {
    if (doubt.held || !doubt.session || doubt.cause > MissingCause::Undelivered) continue;
    SessionSummary known;
    known.id = *doubt.session;
    known.runtime = doubt.scope.runtime;
    known.startedAt = known.lastSeenAt = doubt.scope.since.value_or(Timestamp());
    if (doubt.scope.actors.size() == 1) known.actorId = *doubt.scope.actors.begin();
    if (doubt.from) known.machine = doubt.from->machine;
    rows.push_back({{*doubt.session, "", doubt.from}, known, std::nullopt, doubt});
  }
}

/// Nothing if it is not known.
std::optional<Count> figureOf(const SessionRow& row, SessionColumn column) {
  const SessionSummary& session = row.summary;
  if (column == SessionColumn::Active || column == SessionColumn::Person) return session.lastSeenAt.ms;
  if (row.absence) return std::nullopt;
  if (column == SessionColumn::Length) return session.lastSeenAt.ms - session.startedAt.ms;
  if (column == SessionColumn::Calls) return session.toolCalls;
  if (column == SessionColumn::Errors) return session.allErrors();
  if (column == SessionColumn::Files) return session.filesChanged;
  if (column == SessionColumn::Gaps) return session.gaps;
  if (!row.usage) return std::nullopt;
  return column == SessionColumn::Tokens ? row.usage->counts.total() : row.usage->cost();
}

void sortSessionRows(std::vector<SessionRow>& rows, const SessionQuestion& question, const People& people) {
  struct Rank {
    bool ordinary = false;
    bool unknown = false;
    std::pair<std::string, Count> value;
    Count age = 0;
    SessionRow* row = nullptr;
  };
  std::vector<Rank> ranks;
  ranks.reserve(rows.size());
  for (SessionRow& row : rows) {
    const auto figure = figureOf(row, question.sort);
    const std::string person = question.sort == SessionColumn::Person
                                   ? lowercased(people.label(row.summary.actorId, tenantOf(row.file.from)))
                                   : "";
    ranks.push_back({!row.absence || row.absence->closed,
                     !figure,
                     {person, -figure.value_or(0)},
                     -row.summary.lastSeenAt.ms,
                     &row});
  }
  std::ranges::stable_sort(ranks, [reversed = question.reversed](const Rank& a, const Rank& b) {
    return std::tie(a.ordinary, a.unknown, (reversed ? b : a).value, a.age) <
           std::tie(b.ordinary, b.unknown, (reversed ? a : b).value, b.age);
  });
  std::vector<SessionRow> sorted;
  sorted.reserve(rows.size());
  for (const Rank& rank : ranks) sorted.push_back(std::move(*rank.row));
  rows = std::move(sorted);
}

/// Of all that is missing, the logs under other link keys that are not among the rows.
MissingEvidence unsearchable(MissingEvidence missing, const std::vector<SessionRow>& rows, bool onlyPeople) {
  std::set<std::pair<Identifier, std::optional<Identifier>>> found;
  for (const SessionRow& row : rows) found.emplace(row.file.id, senderOf(row.file.from));
  std::erase_if(missing.doubts, [&](const Doubt& doubt) {
    return doubt.cause != MissingCause::OtherLinkKey || (onlyPeople && !doubt.scope.actorsUnmatchable) ||
           (doubt.session && found.contains({*doubt.session, senderOf(doubt.from)}));
  });
  return missing;
}

SessionCosts addCosts(std::vector<SessionRow>& rows, Index& index, const Settings& settings,
                      const Filter& filter) {
  std::set<std::string> logs;
  for (const SessionRow& row : rows) logs.insert(row.file.path);
  SessionCosts costs(index, Pricing(settings), logs, filter);
  for (SessionRow& row : rows) {
    if (const auto used = costs.byLog.find(row.file.path); used != costs.byLog.end())
      row.usage = used->second;
  }
  return costs;
}

}  // namespace

SessionList::SessionList(Index& index, StoreFigures& whole, const Settings& settings,
                         const SessionQuestion& question, LocalNames& names, const People& people) {
  const std::vector<LinkKey> keys = knownLinkKeys(index.layout(), settings);
  missing = missingFrom(index, question.filter, keys);
  const bool ofWhole = question.words.empty() && StoreFigures::answers(question.filter);
  const bool onlyLatest =
      ofWhole && question.wanted && question.sort == SessionColumn::Active && !question.reversed;
  for (auto& [file, summary] :
       onlyLatest ? index.latestSessions(*question.wanted) : index.sessions(question.filter))
    rows.push_back({std::move(file), std::move(summary)});
  addAbsentSessions(rows, missing);

  if (!question.words.empty()) {
    const SessionMatcher matcher(index, question, keys, names, people);
    for (const std::string_view name : kNames<SearchField>) {
      const SearchField each = *enumNamed<SearchField>(name);
      const Count count =
          std::ranges::count_if(rows, [&](const SessionRow& row) { return matcher.matches(row, each); });
      if (count > 0) matches[each] = count;
    }
    field = question.field || matches.empty() ? question.field : matches.begin()->first;
    std::erase_if(rows, [&](const SessionRow& row) { return !field || !matcher.matches(row, *field); });
    if (!field || field == SearchField::Project || field == SearchField::Branch ||
        (field == SearchField::Person && contains(question.words, "@"))) {
      // A server knows whose a session is from its ingest key, whatever link key it was recorded under.
      const bool onlyPeople =
          field == SearchField::Person && !namesPeopleUnderOtherKeys(index.layout(), settings);
      missing.merge(unsearchable(allThatIsMissing(index, question.filter, keys), rows, onlyPeople));
    }
  }

  absent = std::ranges::count_if(rows, [](const SessionRow& row) { return row.absence.has_value(); });
  held = std::ssize(rows) - absent;
  if (ofWhole) {
    whole.catchUp(index, settings);
    costs = whole.whole().costs;
    if (onlyLatest && held == question.wanted) held = whole.whole().stats.sessions;
    for (SessionRow& row : rows) row.usage = whole.usageOf(row.file.path);
  } else {
    costs = addCosts(rows, index, settings, question.filter);
  }
  sortSessionRows(rows, question, people);
}

}  // namespace tacet
