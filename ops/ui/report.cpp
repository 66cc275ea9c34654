#include "ops/ui/report.h"

#include "config/version.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/record_text.h"
#include "ops/query/report_scope.h"
#include "ops/query/scope.h"
#include "ops/query/verdicts.h"
#include "ops/query/worst_acts.h"
#include "ops/text/errors.h"
#include "ops/ui/assets.h"
#include "ops/ui/view/ledger_acts.h"
#include "ops/ui/view/parts.h"
#include "ops/ui/view/sections.h"
#include "store/keys.h"

namespace tacet {
namespace {

using Sessions = std::vector<ListedSession>;

/// For each list. A longer one says how much is left out.
constexpr std::size_t kMostRows = 1000;
constexpr std::size_t kMostToolsOnPaper = 12;

Html periodOf(const Filter& filter, Timestamp now) {
  const Html until("until {} UTC{}", {shown(std::min(now, filter.until.value_or(now))),
                                      filter.until > now ? ", before the period's end" : ""});
  return filter.since ? Html("From {} {}", {shown(filter.since), until}) : Html("Everything {}", {until});
}

/// One person has an id under each link key. This is the one that the roster or their sessions have.
Html personAskedAbout(const Filter& filter, const Sessions& sessions, const People& people) {
  const std::set<Identifier>& ids = *filter.actors;
  auto known = std::ranges::find_if(ids, [&](const Identifier& id) {
    return people.find(id, filter.tenant) != nullptr ||
           std::ranges::any_of(sessions,
                               [&id](const ListedSession& one) { return one.summary.actorId == id; });
  });
  if (known == ids.end()) known = ids.begin();
  if (known == ids.end()) return "one person";
  return {"one person, {}", {personName(people, *known, filter.tenant)}};
}

Html narrowingOf(const Filter& filter, const Sessions& sessions, const People& people) {
  const Html limits = dotted({filter.log ? "one session" : "",
                              filter.ofTeam   ? Html("one team")
                              : filter.actors ? personAskedAbout(filter, sessions, people)
                                              : Html(),
                              filter.tenant ? "one tenant" : "", filter.repositories ? "one repository" : "",
                              filter.runtime ? nameOf(*filter.runtime) : ""});
  if (const Scope* scope = currentScope()) {
    return callout(
        {"This report has only what its reader may see: {}the tenant {}. The verdict is on all of that.{}",
         {scope->actors ? "some people of " : "", shown(scope->tenant),
          limits.empty() ? limits : Html(" The rest is narrowed to: {}.", {limits})}},
        Tone::Caution);
  }
  return limits.empty()
             ? limits
             : callout({"This report is narrowed to: {}. It names nobody else. The verdict and the "
                        "delivery queues are the whole store's.",
                        {limits}},
                       Tone::Caution);
}

Html cutShort(Count all, std::string_view command) {
  if (all <= Count{kMostRows}) return {};
  return callout(
      {"These are the latest {} of {}. {} lists them all.", {Count{kMostRows}, all, code(command)}},
      Tone::Caution);
}

Html whoCard(const Sessions& sessions, const People& roster) {
  struct Person {
    std::set<std::string_view> clients;
    Count sessions = 0;
    Count calls = 0;
    Count errors = 0;
    Count files = 0;
    Timestamp last;
  };
  std::map<std::pair<Identifier, std::optional<Identifier>>, Person> people;
  for (const auto& [file, session] : sessions) {
    Person& person = people[{session.actorId, file.from ? std::optional(file.from->tenant) : std::nullopt}];
    if (session.runtime) person.clients.insert(nameOf(*session.runtime));
    ++person.sessions;
    person.calls += session.toolCalls;
    person.errors += session.allErrors();
    person.files += session.filesChanged;
    person.last = std::max(person.last, session.lastSeenAt);
  }
  HtmlTable table{"Person",    "Team",   "Tenant",  "Clients",      "Last active (UTC)",
                  ">Sessions", ">Calls", ">Errors", ">File changes"};
  for (const auto& [who, person] : people) {
    const RosterRow* row = roster.find(who.first, who.second);
    table.add({personName(roster, who.first, who.second), row != nullptr ? row->team : "",
               who.second ? shown(who.second) : Html(),
               dotted(std::vector<Html>(person.clients.begin(), person.clients.end())), shown(person.last),
               person.sessions, person.calls, alarming(person.errors), person.files});
  }
  return card("Who", table.html("No session was active in this period.") +=
                     nothing("A person's id is configured, not authenticated, unless a server's ingest key "
                             "names them. A session that was active in the period counts whole."));
}

Html riskyCard(Index& index, Filter filter, const ReportScope& scope, const People& people) {
  filter.risky = true;
  const Count all = countOf(index, filter);
  auto acts = index.events(filter, {.order = Order::NewestFirst, .limit = kMostRows});
  for (ListedEvent& act : acts) act.actorId = scope.nameFor(act.actorId);
  return card(
      "Risky acts",
      stacked({riskyActsTable(acts, Medium::paper(), people), cutShort(all, "tacet events --reason any"),
               nothing("Reasons are given by rule, from the tool and its command. An act that was "
                       "recorded without reasons counts by its class. Hooks may show that permission "
                       "was asked for, but not who gave it.")}),
      amount(all, "act"));
}

Html commitsCard(Index& index, Filter filter, const ReportScope& scope, const People& people) {
  filter.actions = {std::string(CommitCreated::kAction)};
  const Count all = countOf(index, filter);
  HtmlTable table{"Time (UTC)", "Commit", "Person", "Session"};
  for (const ListedEvent& event : index.events(filter, {.order = Order::NewestFirst, .limit = kMostRows})) {
    if (const auto* made = event.record.as<CommitCreated>()) {
      table.add({shown(event.cursor.at), code(made->commit.text()),
                 personName(people, scope.nameFor(event.actorId), tenantOf(event.file.from)),
                 sessionName(event.file, Medium::paper())});
    }
  }
  return card("Commits",
              stacked({table.html("No session was seen to make a commit in this period."),
                       cutShort(all, "tacet events")}),
              amount(all, "commit"));
}

/// A review is listed if it was made in the period, or is of one of the period's findings.
Html findingsCards(const Policy& policy, PolicyFindings answer, const Filter& filter,
                   const ReportScope& scope, LedgerHistory history, const People& people) {
  for (PolicyFinding& finding : answer.findings) finding.actorId = scope.nameFor(finding.actorId);
  const std::vector<PolicyFinding> open = newestOpen(answer);
  // The top of the report has told of the rest.
  MissingEvidence unseen = filter.choosesSessions() ? answer.missing.withoutNames() : answer.missing;
  std::erase_if(unseen.doubts, [](const Doubt& doubt) {
    return doubt.cause != MissingCause::Gap && doubt.cause != MissingCause::BeforeReasons;
  });
  for (const PolicyFinding& finding : answer.findings) {
    if (!finding.review) continue;
    const Timestamp at = finding.review->at;
    if (at < filter.since || (filter.until && at >= filter.until))
      history.entries.push_back({.record = *finding.review, .actorWithheld = filter.choosesSessions()});
  }
  std::ranges::stable_sort(history.entries, {}, [](const HistoryEntry& entry) { return entry.record.at; });
  return card("Open findings",
              stacked({missingWarning(unseen),
                       openFindingsTable(std::span(open).first(std::min(kMostRows, open.size())),
                                         answer.missing, Medium::paper(), people),
                       cutShort(std::ssize(open), "tacet findings")}),
              {"{} of {}, under {}",
               {std::ssize(open), amount(std::ssize(answer.findings), "finding"), policyInForce(policy)}}) +=
         card("Reviews", actsTable(actsIn(history, LedgerTopic::Reviews), kMostRows,
                                   "No review within this report's scope is in the ledger.", people));
}

Html completenessCard(Index& index, Filter filter, const Sessions& sessions, const Stats& stats,
                      const LedgerHistory& history, const MissingEvidence& missing, const People& people) {
  const auto sessionsThat = [&sessions](const auto& holds) {
    return alarming(std::ranges::count_if(sessions, holds, &ListedSession::summary), Tone::Caution);
  };
  filter.actions = {std::string(Gap::kAction)};
  const Count gaps = countOf(index, filter);
  HtmlTable table{"Time (UTC)", "Gap", "Session"};
  for (const ListedEvent& event : index.events(filter, {.order = Order::NewestFirst, .limit = kMostRows})) {
    if (const auto* gap = event.record.as<Gap>())
      table.add({shown(event.cursor.at), describeGap(*gap), sessionName(event.file, Medium::paper())});
  }
  const Html figures = facts(
      {{"Gaps in sessions", alarming(gaps, Tone::Caution), "what tacet knows that it could not observe"},
       {"Gaps outside them", alarming(history.gaps, Tone::Caution),
        "events that could be put down to no session"},
       {"Unknown outcomes", alarming(stats.calls.unknown, Tone::Caution),
        "calls whose result was never seen"},
       {"Sessions with no end",
        sessionsThat([](const SessionSummary& session) { return !session.ended && !session.imported; }),
        "still running, or cut off"},
       {"Imported sessions", sessionsThat([](const SessionSummary& session) { return session.imported; }),
        "taken from a transcript or another recorder: no hook saw them"},
       {"Records left out", alarming(missing.records()),
        "lost, damaged, from a later version, or not yet delivered"},
       {"Last audit",
        history.lastAudit ? Html("{} UTC", {shown(history.lastAudit)}) : badge("never", Tone::Caution),
        prose("`tacet audit` finds sessions that ran without the hook")}});
  return card("Completeness",
              stacked({figures, table.html(), cutShort(gaps, "tacet events"),
                       actsTable(actsIn(history, LedgerTopic::Capture), kMostRows, "", people)}));
}

Html erasuresCard(const Layout& layout, const ReportScope::Acts& acts, const People& people) {
  const bool unplaced = acts.unplacedErasures > 0;
  Html body = holdsWarning(layout);
  body += actsTable(actsIn(acts.history, LedgerTopic::Erasures), kMostRows,
                    unplaced || !body.empty()
                        ? ""
                        : "Nothing was erased, pruned or put on hold within this report's scope.",
                    people);
  if (unplaced) {
    body += callout(
        {"Not listed: {}. The ledger does not show whether those sessions were within this report's scope.",
         {amount(acts.unplacedErasures, "erasure")}},
        Tone::Caution);
  }
  return card("Erasures and holds", body);
}

Html verdictCard(const Verdict& whole, const ReportScope& scope, const Layout& layout,
                 const LedgerHistory& history, const People& people) {
  const Verdict own = scope.narrowed(whole);
  const Count others = std::ssize(whole.problems) - std::ssize(own.problems);
  const Html unlisted = others == 0 ? Html()
                                    : callout({"Not listed: {} in evidence that is not known to be within "
                                               "this report's scope. {} lists them all.",
                                               {amount(others, "problem"), code("tacet verify")}},
                                              Tone::Bad);
  return card("Verdict", stacked({unlisted, verdictDetails(own, layout),
                                  actsTable(actsIn(history, LedgerTopic::Signing), kMostRows, "", people)}));
}

}  // namespace

Report makeReport(const Settings& settings, const Filter& filter) {
  const Layout layout(settings.dir);
  const Timestamp now = Timestamp::now();
  if (filter.since > now)
    throw usageError("the period begins in the future, so there is nothing to report yet; check --since");
  const Policy policy = loadPolicy(settings);
  Verdict verdict = verdictOn(settings);
  Index index(layout);
  const ReportScope scope(index, filter);
  const Sessions& sessions = scope.sessions();
  const Stats stats = index.stats(filter);
  const ReportScope::Acts acts = scope.acts();
  const LedgerHistory& history = acts.history;
  const std::vector<LinkKey> keys = knownLinkKeys(layout, settings);
  MissingEvidence missing = missingFrom(index, filter, keys);
  const People people = People::of(settings, filter.tenant);
  Count apiErrors = 0;
  for (const ListedSession& one : sessions) apiErrors += one.summary.apiErrors.value_or(0);
  const auto steering = actsIn(history, LedgerTopic::Deliveries);
  const Html content = stacked(
      {heading("Evidence report on AI coding agents", periodOf(filter, now),
               {R"(<span class="brand">{}tacet</span>)", {Html::trusted(kIcon)}}),
       narrowingOf(filter, sessions, people),
       missingWarning(filter.choosesSessions() ? missing.withoutNames() : missing), verdictBanner(verdict),
       statsTiles(stats, apiErrors), whoCard(sessions, people),
       activityCharts(ActiveSpan::of(sessions), filter, [&](Count ms) { return index.activity(filter, ms); }),
       card("What", toolsTable(stats, kMostToolsOnPaper) += capabilitiesTable(stats),
            "tools and capabilities"),
       riskyCard(index, filter, scope, people), commitsCard(index, filter, scope, people),
       findingsCards(policy, findingsUnder(policy, index, filter, keys), filter, scope, history, people),
       completenessCard(index, filter, sessions, stats, history, missing, people),
       erasuresCard(layout, acts, people),
       deliveryCards(settings, scope.machines(), sessions, people,
                     filter.choosesSessions() ? Concerns::Withheld : Concerns::Explained),
       steering.empty() ? Html()
                        : card("Operators' acts on delivery", actsTable(steering, kMostRows, "", people)),
       verdictCard(verdict, scope, layout, history, people), card("How to check it", howToCheck(layout)),
       card("Sessions", sessionsTable(std::span(sessions).first(std::min(kMostRows, sessions.size())),
                                      missing, people) += cutShort(std::ssize(sessions), "tacet sessions"))});
  Html page(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evidence report · tacet</title><style>{}</style></head>
<body class="report"><main>{}
<footer>Written by tacet {} at {} UTC. The evidence holds no prompt, command, output, file name or file content. This
report supports an audit, and is no legal advice.</footer></main></body></html>)",
            {Html::trusted(kStyleSheet), content, version(), shown(now)});
  return {std::move(page), std::ssize(sessions), std::move(verdict), std::move(missing)};
}

}  // namespace tacet
