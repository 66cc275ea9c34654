#pragma once

// What the dashboard and the report both show.

#include "ops/query/index/index.h"
#include "ops/query/local_names.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/people.h"
#include "ops/query/policy_findings.h"
#include "ops/query/session_list.h"
#include "ops/query/timeline.h"
#include "ops/ui/view/ledger_acts.h"
#include "store/machine.h"
#include "store/proof/verdict.h"

namespace tacet {

struct KnownCheck;

/// A page of the dashboard has links. Paper has whole ids in their place.
struct Medium {
  static Medium paper() { return {}; }
  static Medium screen(std::string filters) { return {true, std::move(filters)}; }

  bool links = false;
  std::string filters;  ///< What a link to a session keeps of the address, each after an ampersand.
};

// activity_sections.cpp

/// Empty if nothing is.
Html missingWarning(const MissingEvidence& missing);
Html statsTiles(const Stats& stats, Count apiErrors);
/// Calls, errors and tokens over time, as three cards.
Html activityCharts(const std::optional<ActiveSpan>& span, const Filter& filter,
                    const std::function<std::map<Timestamp, ActivitySpan>(Count stretchMs)>& activityBy);
/// Day by day.
Html costCard(const SessionCosts& costs, const Html& aside);
Html toolsTable(const Stats& stats, std::size_t most);
Html capabilitiesTable(const Stats& stats);

Html programsOf(const std::vector<Program>& programs);
Html reasonBadges(const std::vector<CallReason>& reasons, const std::vector<Identifier>& labels);
Html riskyActsTable(const std::vector<ListedEvent>& events, const Medium& medium, const People& people,
                    const MissingEvidence& missing = {});

// finding_sections.cpp

/// Those without a review, newest first.
std::vector<PolicyFinding> newestOpen(const PolicyFindings& answer);
Html openFindingsTable(std::span<const PolicyFinding> findings, const MissingEvidence& missing,
                       const Medium& medium, const People& people);
Html policyInForce(const Policy& policy);

// session_sections.cpp

/// On a screen it links to the session's page, and with `seq` to that row of it.
Html sessionName(const SessionFile& file, const Medium& medium, std::optional<Count> seq = {});
/// Empty unless the session's log is not whole, or not as it was written.
Html damageMark(const SessionFile& file, const MissingEvidence& missing);
/// The name on the roster, or else the id.
Html personName(const People& people, const std::optional<Identifier>& actor,
                const std::optional<Identifier>& tenant);
/// As much of its id as tells machines apart.
Html machineName(const Identifier& machine);
Html sessionState(const SessionSummary& session, const Doubt* doubt);
/// The project and its branch, or a digest if it is not the repository at hand.
Html placeOf(const SessionSummary& session, LocalNames& names);
/// Says how to see the names of a project that is shown as a digest.
Html digestHint();
/// For paper.
Html sessionsTable(std::span<const ListedSession> sessions, const MissingEvidence& missing,
                   const People& people);
/// Makes the heading of a column that can be sorted by.
using SortLink = std::function<Html(SessionColumn, std::string_view title)>;
Html sessionRowsTable(std::span<const SessionRow> rows, const Medium& medium, const MissingEvidence& missing,
                      LocalNames& names, const People& people, const SortLink& sortLink = {},
                      SessionColumn sorted = SessionColumn::Active);

// trust_sections.cpp

/// The outcome, and what its level means.
Html verdictBanner(const Verdict& verdict, const Html& aside = {});
/// The same with its age and what has happened since, or that there is no verdict yet.
Html verdictBanner(const KnownCheck& known, const Html& aside = {});
/// The signer, the problems, and whatever else bears on how far the verdict goes.
Html verdictDetails(const Verdict& verdict, const Layout& layout);
/// The outcome in two words.
Html verdictBadge(const Verdict& verdict);
/// Empty if there are none.
Html problemsTable(const Verdict& verdict);
/// What `tacet hold list` says of a ledger that may not show every hold. Empty for a sound one.
Html holdsWarning(const Layout& layout);
Html howToCheck(const Layout& layout);
/// The last `most`, newest first.
Html actsTable(const std::vector<LedgerAct>& acts, std::size_t most, std::string_view ifEmpty,
               const People& people);

// delivery_sections.cpp

/// A few words on all the targets.
Html deliveryBadge(const Settings& settings);
/// What troubles a target is told in words that may name any session, or quote an operator.
enum class Concerns : std::uint8_t { Explained, Withheld };
/// A card for each target, and one for the machines if there are any.
Html deliveryCards(const Settings& settings, const std::vector<Machine>& machines,
                   const std::vector<ListedSession>& sessions, const People& people,
                   Concerns concerns = Concerns::Explained);

}  // namespace tacet
