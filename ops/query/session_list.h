#pragma once

// Sessions as someone browses them: searched by field, sorted by any column, and with those that are lost.

#include "ops/query/local_names.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/store_figures.h"

namespace tacet {

/// A search takes the first of these that has a match. `Activity` is tools, programs, outcomes and the like.
enum class SearchField : std::uint8_t {
  Person,
  Team,
  Tenant,
  Project,
  Branch,
  Session,
  Machine,
  Model,
  Activity
};
constexpr auto namesOf(SearchField /*tag*/) {
  return nameList("person", "team", "tenant", "project", "branch", "session", "machine", "model", "activity");
}

enum class SessionColumn : std::uint8_t { Active, Person, Length, Calls, Errors, Files, Gaps, Tokens, Cost };
constexpr auto namesOf(SessionColumn /*tag*/) {
  return nameList("active", "person", "length", "calls", "errors", "files", "gaps", "tokens", "cost");
}

struct SessionQuestion {
  Filter filter;
  std::string words;
  std::optional<SearchField> field;
  SessionColumn sort = SessionColumn::Active;
  bool reversed = false;  ///< Otherwise people go from A to Z, and the rest from the largest.
  /// Rows after this many may be left out.
  std::optional<Count> wanted;
};

struct SessionRow {
  SessionFile file;
  SessionSummary summary;
  std::optional<UsageRow> usage;  ///< Within the filter's period.
  std::optional<Doubt> absence;   ///< Set if only a ledger knows of it. Its summary then has no counts.
};

struct SessionList {
  /// `whole` is caught up and used if it has the answer.
  SessionList(Index& index, StoreFigures& whole, const Settings& settings, const SessionQuestion& question,
              LocalNames& names, const People& people);

  /// Those that are absent come first in any order, until an operator closes the doubt.
  std::vector<SessionRow> rows;
  Count held = 0;  ///< The sessions that are here, whether or not they are among the rows.
  Count absent = 0;
  SessionCosts costs;                    ///< Of those that are held.
  std::map<SearchField, Count> matches;  ///< The fields in which the words were found, and how often.
  std::optional<SearchField> field;      ///< The one that the rows match.
  MissingEvidence missing;
};

}  // namespace tacet
