#include "ops/ui/pages.h"

#include "config/text.h"
#include "ops/query/store_access.h"
#include "ops/query/verdicts.h"
#include "ops/text/moment.h"
#include "ops/ui/view/parts.h"

namespace tacet {
namespace {

constexpr std::size_t kOverviewRows = 8;
constexpr std::size_t kSessionsPerPage = 50;
constexpr std::size_t kMostActs = 100;

std::optional<Timestamp> sinceIn(const WebRequest& request) {
  const std::string_view text = trimmed(request.argument("since"));
  if (text.empty()) return std::nullopt;
  if (const auto since = parseMoment(text, Timestamp::now())) return since;
  throw usageError("`since` must be a date, or an age such as 30d");
}

Html unusedCard() {
  return card("No sessions", nothing("Nothing has been recorded yet. `tacet install` registers the hook, and "
                                     "`tacet doctor` checks the set-up."));
}

Html periodTabs(const WebRequest& request) {
  const auto period = [&request](const char* label, const std::string& age) {
    return Tab{label, "./?since=" + age, request.argument("since") == age};
  };
  return tabs(
      {period("24 hours", "24h"), period("7 days", "7d"), period("30 days", "30d"), period("All", "")});
}

}  // namespace

WebPage overviewPage(const PageRequest& request) {
  const Filter filter{.since = sinceIn(request.web)};
  const std::vector<ListedSession> sessions = request.index.sessions(filter);
  Html content =
      heading("Overview", "What the agents did, and nothing of what was said.", periodTabs(request.web));
  if (!wasEverUsed(Layout(request.settings.dir))) return {"Overview", "./", content += unusedCard()};
  content += verdictBanner(verdictOn(request.settings),
                           deliveryBadge(request.settings) += link("verdict", "Details"));
  const MissingEvidence missing = missingFrom(request.index, filter, {});
  content += missingWarning(missing);
  if (sessions.empty()) {
    content += card("No sessions", nothing(filter.since ? "The store holds no session of this period."
                                                        : "The store holds no session."));
    return {"Overview", "./", content};
  }
  const Stats stats = request.index.stats(filter);
  const auto risky = request.index.events({.since = filter.since, .risky = true},
                                          {.order = Order::NewestFirst, .limit = kOverviewRows});
  const auto latest = std::span(sessions).first(std::min(kOverviewRows, sessions.size()));
  content += stacked({statsTiles(stats), activityCharts(request.index, filter, sessions),
                      columns({card("Tools", toolsTable(stats, kOverviewRows)),
                               card("Latest risky acts", riskyActsTable(risky, Medium::Screen))}),
                      card("Latest sessions", sessionsTable(latest, missing, &request.names),
                           link("sessions", "All sessions")),
                      card("Capabilities", capabilitiesTable(stats))});
  return {"Overview", "./", content};
}

WebPage sessionsPage(const PageRequest& request) {
  const std::string words(trimmed(request.web.argument("words")));
  Filter filter;
  if (!words.empty()) filter.words = words;
  const std::vector<ListedSession> sessions = request.index.sessions(filter);
  const MissingEvidence missing = missingFrom(request.index, filter, {});
  const Paging paging(request.web, sessions.size(), kSessionsPerPage);
  const Html search(
      R"(<form action="sessions" role="search"><input type="search" name="words" value="{}" aria-label="Search" placeholder="Session, person, tool, model or risk"></form>)",
      {words});
  return {"Sessions", "sessions",
          stacked({heading("Sessions", "Newest first.", search), missingWarning(missing),
                   card(counted(std::ssize(sessions), "session"),
                        sessionsTable(std::span(sessions).subspan(paging.skipped, paging.count), missing,
                                      &request.names),
                        paging.links("sessions?words=" + urlEncoded(words)))})};
}

WebPage findingsPage(const PageRequest& request) {
  const Layout layout(request.settings.dir);
  const Policy policy = loadPolicy(request.settings);
  const Html title =
      heading("Findings", {"What broke {}, and who has looked at it.", {policyInForce(policy)}});
  if (!wasEverUsed(layout)) return {"Findings", "findings", stacked({title, unusedCard()})};
  const PolicyFindings answer = findingsUnder(policy, request.index, {}, {});
  const std::vector<PolicyFinding> open = newestOpen(answer);
  const Paging paging(request.web, open.size(), kSessionsPerPage);
  Html table = openFindingsTable(std::span(open).subspan(paging.skipped, paging.count), answer.missing,
                                 Medium::Screen);
  if (!open.empty()) table += nothing("To record a review, run `tacet findings review FINDING --note TEXT`.");
  return {"Findings", "findings",
          stacked({title, missingWarning(answer.missing),
                   card("Open findings", table,
                        dotted({amount(std::ssize(open), "finding"), paging.links("findings?")})),
                   card("Reviews",
                        actsTable(actsIn(LedgerHistory(layout), LedgerTopic::Reviews), kMostActs,
                                  "No review is in the ledger."),
                        "newest first")})};
}

WebPage verdictPage(const PageRequest& request) {
  const Layout layout(request.settings.dir);
  const Html title = heading("Verdict", "Worked out from the logs themselves, never from the index.");
  if (!wasEverUsed(layout)) return {"Verdict", "verdict", stacked({title, unusedCard()})};
  const Verdict verdict = verdictOn(request.settings);
  const LedgerHistory history(layout);
  return {"Verdict", "verdict",
          stacked({title, verdictBanner(verdict), missingWarning(missingFrom(request.index, {}, {})),
                   card("What was checked", verdictDetails(verdict, layout)),
                   card("Ledger",
                        actsTable(actsIn(history), kMostActs, "No operator's act or gap is in the ledger."),
                        "operators' acts, newest first"),
                   card("How to check it yourself", howToCheck(layout))})};
}

WebPage spoolPage(const PageRequest& request) {
  const LedgerHistory history{Layout(request.settings.dir)};
  return {"Spool", "spool",
          stacked({heading("Spool", "What waits to be delivered, and how each target last answered."),
                   missingWarning(missingFrom(request.index, {}, {})),
                   deliveryCards(request.settings, listMachines(request.index.layout()),
                                 request.index.sessions()),
                   card("Operators' acts", actsTable(actsIn(history, LedgerTopic::Deliveries), kMostActs,
                                                     "Nobody has steered delivery by hand."))})};
}

Html documentOf(const WebPage& page, std::string_view base, std::string_view revision) {
  const auto section = [&page](const char* label, const char* address) {
    return Tab{label, address, page.section == address};
  };
  return {R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<base href="{}/"><title>{} · tacet</title><link rel="icon" href="icon.svg"><link rel="stylesheet" href="style.css">
<script type="module" src="live.js"></script></head>
<body data-revision="{}"><header class="top"><div><a class="brand" href="./"><img src="icon.svg" alt="">tacet</a>{}
<span id="status" role="status"></span></div></header>
<main>{}</main></body></html>
)",
          {base, page.title, revision,
           tabs({section("Overview", "./"), section("Sessions", "sessions"), section("Findings", "findings"),
                 section("Verdict", "verdict"), section("Spool", "spool")}),
           page.content}};
}

Paging::Paging(const WebRequest& request, std::size_t items, std::size_t perPage)
    : pages(std::max<std::size_t>(1, (items + perPage - 1) / perPage)),
      page(std::clamp<Count>(parseInteger(request.argument("page")).value_or(1), 1,
                             static_cast<Count>(pages))),
      skipped((page - 1) * perPage),
      count(std::min(perPage, items - skipped)) {}

Html Paging::links(const std::string& address) const {
  if (pages == 1) return {};
  const auto to = [&address](std::size_t other, const char* label) {
    return link(address + "&page=" + std::to_string(other), label);
  };
  return dotted({page > 1 ? to(page - 1, "Newer") : Html(),
                 "page " + std::to_string(page) + " of " + std::to_string(pages),
                 page < pages ? to(page + 1, "Older") : Html()});
}

}  // namespace tacet
