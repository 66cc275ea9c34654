#include "ops/ui/pages.h"

#include <functional>
#include <limits>
#include <set>

#include "config/text.h"
#include "ops/query/scope.h"
#include "ops/query/store_access.h"
#include "ops/query/worst_acts.h"
#include "ops/ui/filter_form.h"
#include "ops/ui/view/parts.h"
#include "store/keys.h"

namespace tacet {
namespace {

constexpr std::size_t kOverviewRows = 8;
constexpr std::size_t kListRows = 50;
constexpr std::size_t kMostActs = 100;

Html unusedCard() {
  return card("No sessions", nothing("Nothing has been recorded yet. `tacet install` registers the hook, and "
                                     "`tacet doctor` checks the set-up."));
}

std::vector<LinkKey> linkKeysOf(const PageRequest& request) {
  return knownLinkKeys(Layout(request.settings.dir), request.settings);
}

Html everyFilter(const PageRequest& request, const PageAddress& here) {
  return filterForm(request, here, filterOptions(FilterScope::Events));
}

/// All that narrows a page about the whole store. It chooses among the operators' acts.
std::vector<Option> periodOptions() {
  std::vector<Option> options = filterOptions(FilterScope::Sessions);
  std::erase_if(options,
                [](const Option& option) { return option.name != "--since" && option.name != "--until"; });
  return options;
}

Html actsOfPeriod(const PageRequest& request, std::optional<LedgerTopic> topic, std::string_view ifEmpty,
                  const std::function<bool(const HistoryEntry&)>& leftOut = {}) {
  const Layout layout(request.settings.dir);
  const Period period = argumentsOf(request.web, periodOptions()).period();
  LedgerHistory history = LedgerHistory::within(layout, {.since = period.since, .until = period.until});
  if (leftOut) std::erase_if(history.entries, leftOut);
  return missingWarning(missingFromActs(layout)) +=
         actsTable(actsIn(history, topic), kMostActs,
                   period.since || period.until ? "There is none in this period." : ifEmpty, request.people);
}

/// The period chooses by when a review was made, and the other filters by its finding.
Html reviewsCard(const PageRequest& request, const Policy& policy, Filter filter) {
  if (!filter.choosesSessions() && !filter.choosesCalls())
    return card("Reviews", actsOfPeriod(request, LedgerTopic::Reviews, "No review is in the ledger."),
                "made in the period, newest first");
  filter.since = filter.until = std::nullopt;
  const PolicyFindings answer = findingsUnder(policy, request.index, filter, linkKeysOf(request));
  std::set<Identifier> chosen;
  for (const PolicyFinding& finding : answer.findings) chosen.insert(finding.id);
  const auto isOfAnother = [&chosen](const HistoryEntry& entry) {
    const auto* review = entry.record.as<FindingReviewed>();
    return review == nullptr || !chosen.contains(review->findingId);
  };
  return card(
      "Reviews",
      actsOfPeriod(request, LedgerTopic::Reviews, "No finding that matches has a review.", isOfAnother),
      "made in the period, of findings that match under this policy");
}

/// Says so if `tacet stats` gives other figures.
Html countingNote(Index& index, const Filter& filter, const Stats& within) {
  if (!filter.since && !filter.until) return {};
  const Count calls = filter.choosesCalls() ? within.calls.calls : index.stats(filter).calls.calls;
  if (calls == within.calls.calls) return {};
  return nothing(
      "These figures count what happened in the period. `tacet stats` counts its sessions whole, and gives " +
      grouped(calls) + " tool calls.");
}

Html searchForm(const PageAddress& here, std::string_view words) {
  return {
      R"(<form action="sessions" role="search">{}<input type="search" name="words" value="{}" aria-label="Search" placeholder="Person, project, branch, tenant, tool…"></form>)",
      {here.with("words", "").with("in", "").hiddenFields(), words}};
}

Html matchTabs(const SessionList& list, const PageAddress& here) {
  std::vector<Tab> fields;
  fields.reserve(list.matches.size());
  for (const auto& [field, count] : list.matches)
    fields.push_back({{"{} {}", {nameOf(field), faint(count)}},
                      here.with("in", nameOf(field)).text(),
                      field == list.field});
  return fields.empty() ? Html() : Html(R"(<div class="matches">Found in {}</div>)", {tabs(fields)});
}

}  // namespace

Filter PageRequest::filter() const {
  const Arguments given = argumentsOf(web, filterOptions(FilterScope::Events));
  return namedByAddress(
      [&] { return requiringSomebody(filterFrom(given, settings, FilterScope::Events), settings); });
}

WebPage overviewPage(const PageRequest& request) {
  const Filter filter = request.filter();
  Html content = heading("Overview", "What the agents did, and nothing of what was said.");
  if (!wasEverUsed(Layout(request.settings.dir))) return {"Overview", "./", content += unusedCard()};
  const auto to = [&request](const char* route) { return PageAddress(route, request.web); };
  const SessionList list(request.index, request.figures, request.settings,
                         {.filter = filter, .wanted = Count{kOverviewRows}}, request.names, request.people);
  const KnownCheck known = request.checker.latest(request.index, request.settings);
  Html aside = known.check ? known.check->delivery : Html();
  aside += link(to("verdict").text(), "Details");
  content +=
      stacked({everyFilter(request, to("./")), verdictBanner(known, aside), missingWarning(list.missing)});
  if (list.rows.empty()) {
    content += card("No sessions",
                    nothing(filter.choosesSessions() || filter.choosesCalls() ? "No session matches."
                            : filter.since || filter.until ? "The store holds no session of this period."
                                                           : "The store holds no session."));
    return {"Overview", "./", content};
  }
  const bool ofWhole = StoreFigures::answers(filter);
  const Figures chosen =
      ofWhole ? Figures() : Figures::of(request.index, filter, request.index.sessions(filter));
  const Figures& figures = ofWhole ? request.figures.whole() : chosen;
  const Stats& stats = figures.stats;
  const auto activityBy = [&](Count ms) {
    return ofWhole ? request.figures.activity(request.index, ms) : request.index.activity(filter, ms);
  };
  const auto latest = std::span(list.rows).first(std::min(kOverviewRows, list.rows.size()));
  content += stacked(
      {statsTiles(stats, figures.apiErrors), countingNote(request.index, filter, stats),
       activityCharts(figures.span, filter, activityBy),
       columns({costCard(list.costs, link(to("sessions").with("sort", "cost").text(), "Costliest sessions")),
                card("Tools", toolsTable(stats, kOverviewRows))}),
       card("Worst risky acts",
            riskyActsTable(figures.worstActs, request.screen(), request.people, list.missing),
            link(to("acts").text(), {"All {}", {figures.riskyActs}})),
       card("Latest sessions",
            sessionRowsTable(latest, request.screen(), list.missing, request.names, request.people),
            link(to("sessions").text(), "All sessions")),
       card("Capabilities", capabilitiesTable(stats))});
  return {"Overview", "./", content};
}

WebPage sessionsPage(const PageRequest& request) {
  const PageAddress here =
      PageAddress("sessions", request.web).keeping(request.web, {"words", "in", "sort", "order"});
  const Arguments given = argumentsOf(request.web, {{"--in"}, {"--sort"}});
  const std::string_view order = trimmed(request.web.argument("order"));
  if (!order.empty() && order != "reversed") throw usageError("order must be `reversed`, or be left out");
  const Paging asked(request.web, std::numeric_limits<int>::max(), kListRows);
  const SessionQuestion question{request.filter(),
                                 std::string(trimmed(request.web.argument("words"))),
                                 given.choice<SearchField>("--in"),
                                 given.choice<SessionColumn>("--sort").value_or(SessionColumn::Active),
                                 !order.empty(),
                                 static_cast<Count>(asked.skipped + asked.count)};
  const SessionList list(request.index, request.figures, request.settings, question, request.names,
                         request.people);
  const auto sortLink = [&](SessionColumn column, std::string_view title) {
    const bool current = column == question.sort;
    const bool rises = question.reversed != (column == SessionColumn::Person);
    return link(here.with("sort", nameOf(column))
                    .with("order", current && !question.reversed ? "reversed" : "")
                    .text(),
                {"{}{}",
                 {title, !current ? ""
                         : rises  ? " ↑"
                                  : " ↓"}});
  };
  const Paging paging(request.web, list.held + list.absent, kListRows);
  Html table = matchTabs(list, here) +=
      sessionRowsTable(std::span(list.rows).subspan(paging.skipped, paging.count), request.screen(),
                       list.missing, request.names, request.people, sortLink, question.sort);
  if (list.rows.empty() && !question.words.empty())
    table += nothing(currentScope() == nullptr ? "A project is found by its name only if `tacet ui` runs "
                                                 "inside it. Elsewhere, give a branch's whole name."
                                               : "Projects and branches cannot be searched by name here.");
  for (const std::string& note : list.costs.notes()) table += nothing(note);
  return {
      "Sessions", "sessions",
      stacked(
          {heading("Sessions",
                   question.filter.since || question.filter.until
                       ? "Those that were active in the period. Tokens and cost are the period's; "
                         "other counts are the whole session's."
                       : "Choose a column to sort by it.",
                   searchForm(here, question.words)),
           everyFilter(request, here), missingWarning(list.missing),
           card(counted(list.held, "session") +
                    (list.absent > 0 ? ", and " + grouped(list.absent) + " missing" : ""),
                table,
                dotted({list.costs.total.cost() ? costText(list.costs.total) : "", paging.links(here)}))})};
}

WebPage actsPage(const PageRequest& request) {
  const PageAddress here("acts", request.web);
  Filter filter = request.filter();
  filter.risky = true;
  const Count all = countOf(request.index, filter);
  const Paging paging(request.web, all, kListRows);
  std::vector<ListedEvent> acts =
      worstActs(request.index, filter, static_cast<Count>(paging.skipped + paging.count));
  acts.erase(acts.begin(), acts.begin() + static_cast<Count>(std::min(paging.skipped, acts.size())));
  const MissingEvidence missing = missingFrom(request.index, filter, linkKeysOf(request));
  return {
      "Risky acts", "acts",
      stacked({heading("Risky acts", "The most severe first, and then the newest."),
               everyFilter(request, here), missingWarning(missing),
               card(counted(all, "risky act"),
                    riskyActsTable(acts, request.screen(), request.people, missing), paging.links(here))})};
}

WebPage findingsPage(const PageRequest& request) {
  const PageAddress here("findings", request.web);
  const Policy policy = loadPolicy(request.settings);
  const Html title =
      heading("Findings", {"What broke {}, and who has looked at it.", {policyInForce(policy)}});
  if (!wasEverUsed(Layout(request.settings.dir)))
    return {"Findings", "findings", stacked({title, unusedCard()})};
  const Filter filter = request.filter();
  const PolicyFindings answer = findingsUnder(policy, request.index, filter, linkKeysOf(request));
  const std::vector<PolicyFinding> open = newestOpen(answer);
  const Paging paging(request.web, open.size(), kListRows);
  Html table = openFindingsTable(std::span(open).subspan(paging.skipped, paging.count), answer.missing,
                                 request.screen(), request.people);
  if (!open.empty())
    table += nothing("To record a review, run `tacet findings review FINDING:COUNT --note TEXT`.");
  return {"Findings", "findings",
          stacked({title, everyFilter(request, here), missingWarning(answer.missing),
                   card("Open findings", table,
                        dotted({amount(std::ssize(open), "finding"), paging.links(here)})),
                   reviewsCard(request, policy, filter)})};
}

WebPage verdictPage(const PageRequest& request) {
  const Layout layout(request.settings.dir);
  const Html title = heading(
      "Verdict",
      "Worked out from the logs themselves, never from the index. A period narrows only the ledger's acts.");
  if (!wasEverUsed(layout)) return {"Verdict", "verdict", stacked({title, unusedCard()})};
  const KnownCheck known = request.checker.latest(request.index, request.settings);
  const std::vector<LedgerAct> holds = actsIn(LedgerHistory::ofStandingHolds(layout));
  const Html doubt = holdsWarning(layout);
  return {
      "Verdict", "verdict",
      stacked({title, filterForm(request, {"verdict", request.web}, periodOptions()), verdictBanner(known),
               missingWarning(missingFrom(request.index, {}, {})),
               known.check ? card("What was checked", verdictDetails(known.check->verdict, layout)) : Html(),
               card("Holds that stand",
                    stacked({doubt, actsTable(holds, holds.size(),
                                              doubt.empty() ? "No hold is in place." : "", request.people)})),
               card("Ledger", actsOfPeriod(request, {}, "No operator's act or gap is in the ledger."),
                    "operators' acts, newest first"),
               card("How to check it yourself", howToCheck(layout))})};
}

WebPage spoolPage(const PageRequest& request) {
  return {"Spool", "spool",
          stacked({heading("Spool",
                           "What waits to be delivered, and how each target last answered. A period narrows "
                           "only the operators' acts."),
                   filterForm(request, {"spool", request.web}, periodOptions()),
                   missingWarning(missingFrom(request.index, {}, {})),
                   deliveryCards(request.settings, {}, {}, request.people),
                   card("Operators' acts", actsOfPeriod(request, LedgerTopic::Deliveries,
                                                        "Nobody has steered delivery by hand."))})};
}

Html documentOf(const WebPage& page, const PageFrame& frame, std::string_view revision) {
  std::vector<Tab> sections;
  for (const auto& [label, route] : {std::pair("Overview", "./"),
                                     {"Sessions", "sessions"},
                                     {"Risks", "acts"},
                                     {"Findings", "findings"},
                                     {"Fleet", "fleet"},
                                     {"Verdict", "verdict"},
                                     {"Spool", "spool"}}) {
    if (frame.onServer || route != std::string_view("fleet"))
      sections.push_back({label, PageAddress(route, frame.request).text(), page.section == route});
  }
  return {R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<base href="{}/"><title>{} · tacet</title><link rel="icon" href="icon.svg"><link rel="stylesheet" href="style.css">
<script type="module" src="live.js"></script></head>
<body data-revision="{}" data-source="{}"><header class="top"><div><a class="brand" href="{}"><img src="icon.svg" alt="">tacet</a>{}
<span id="status" role="status"></span></div></header><p id="stale" role="alert" hidden></p>
<main>{}</main></body></html>
)",
          {frame.base, page.title, revision, page.source, PageAddress("./", frame.request).text(),
           tabs(sections), page.content}};
}

Html lockedDocument() {
  return Html::trusted(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>Address needed · tacet</title></head>
<body><h1>This address does not open the dashboard</h1>
<p>Open the address that <code>tacet ui</code> printed. It makes a new one each time that it starts, unless you give it
<code>--token-file</code>.</p></body></html>
)");
}

}  // namespace tacet
