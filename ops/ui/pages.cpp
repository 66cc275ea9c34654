#include "ops/ui/pages.h"

#include "config/text.h"
#include "ops/query/scope.h"
#include "ops/query/selection.h"
#include "ops/query/store_access.h"
#include "ops/query/verdicts.h"
#include "ops/text/moment.h"
#include "ops/ui/view/parts.h"
#include "store/keys.h"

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

Filter partyOfPage(const PageRequest& request) {
  return partyFrom([&request](const std::string& name) { return std::string(request.web.argument(name)); },
                   request.settings);
}

/// To follow another argument in an address.
std::string partyArguments(const WebRequest& request) {
  std::string text;
  for (const std::string name : {"actor", "team", "tenant"}) {
    if (const std::string_view value = request.argument(name); !value.empty())
      text += "&" + name + "=" + urlEncoded(value);
  }
  return text;
}

/// On a server. It keeps the page's argument `kept`.
Html partyForm(const PageRequest& request, std::string_view address, const std::string& kept) {
  if (!Layout(request.settings.dir).isServers()) return {};
  const auto box = [&request](const std::string& name, const char* label) {
    return Html(R"(<input type="search" name="{}" value="{}" aria-label="{}" placeholder="{}">)",
                {name, request.web.argument(name), label, label});
  };
  const Html hidden = kept.empty() ? Html()
                                   : Html(R"(<input type="hidden" name="{}" value="{}">)",
                                          {kept, request.web.argument(kept)});
  return {R"(<form action="{}" class="party">{}{}{}{}<button>Narrow</button></form>)",
          {address, hidden, box("actor", "Person"),
           request.people.roster().rows().empty() ? Html() : box("team", "Team"), box("tenant", "Tenant")}};
}

std::vector<LinkKey> linkKeysFor(const PageRequest& request, const Filter& filter) {
  return filter.actors ? knownLinkKeys(Layout(request.settings.dir), request.settings)
                       : std::vector<LinkKey>();
}

Html periodTabs(const WebRequest& request) {
  const auto period = [&request](const char* label, const std::string& age) {
    return Tab{label, "./?since=" + age + partyArguments(request), request.argument("since") == age};
  };
  return tabs(
      {period("24 hours", "24h"), period("7 days", "7d"), period("30 days", "30d"), period("All", "")});
}

}  // namespace

WebPage overviewPage(const PageRequest& request) {
  Filter filter = partyOfPage(request);
  filter.since = sinceIn(request.web);
  const std::vector<ListedSession> sessions = request.index.sessions(filter);
  Html content =
      heading("Overview", "What the agents did, and nothing of what was said.", periodTabs(request.web));
  if (!wasEverUsed(Layout(request.settings.dir))) return {"Overview", "./", content += unusedCard()};
  content += partyForm(request, "./", "since");
  content += verdictBanner(verdictOn(request.settings),
                           deliveryBadge(request.settings) += link("verdict", "Details"));
  const MissingEvidence missing = missingFrom(request.index, filter, linkKeysFor(request, filter));
  content += missingWarning(missing);
  if (sessions.empty()) {
    content += card("No sessions", nothing(filter.choosesSessions() ? "No session matches."
                                           : filter.since ? "The store holds no session of this period."
                                                          : "The store holds no session."));
    return {"Overview", "./", content};
  }
  const Stats stats = request.index.stats(filter);
  Filter onlyRisky = filter;
  onlyRisky.risky = true;
  const auto risky = request.index.events(onlyRisky, {.order = Order::NewestFirst, .limit = kOverviewRows});
  const auto latest = std::span(sessions).first(std::min(kOverviewRows, sessions.size()));
  content += stacked(
      {statsTiles(stats), activityCharts(request.index, filter, sessions),
       columns({card("Tools", toolsTable(stats, kOverviewRows)),
                card("Latest risky acts", riskyActsTable(risky, Medium::Screen, request.people))}),
       card("Latest sessions", sessionsTable(latest, missing, &request.names, request.people),
            link(filter.choosesSessions() ? "sessions?words=" + partyArguments(request.web) : "sessions",
                 "All sessions")),
       card("Capabilities", capabilitiesTable(stats))});
  return {"Overview", "./", content};
}

WebPage sessionsPage(const PageRequest& request) {
  const std::string words(trimmed(request.web.argument("words")));
  Filter filter = partyOfPage(request);
  // The index holds no names.
  if (!filter.actors && !rowsOfActor(request.people, Layout(request.settings.dir), words).empty()) {
    filter = partyFrom(
        [&](const std::string& name) {
          return name == "actor" ? words : std::string(request.web.argument(name));
        },
        request.settings);
  } else if (!words.empty()) {
    filter.words = words;
  }
  const std::vector<ListedSession> sessions = request.index.sessions(filter);
  const MissingEvidence missing = missingFrom(request.index, filter, linkKeysFor(request, filter));
  const Paging paging(request.web, sessions.size(), kSessionsPerPage);
  const Html search(
      R"(<form action="sessions" role="search"><input type="search" name="words" value="{}" aria-label="Search" placeholder="Session, person, tool, model or risk"></form>)",
      {words});
  return {"Sessions", "sessions",
          stacked({heading("Sessions", "Newest first.", search), partyForm(request, "sessions", "words"),
                   missingWarning(missing),
                   card(counted(std::ssize(sessions), "session"),
                        sessionsTable(std::span(sessions).subspan(paging.skipped, paging.count), missing,
                                      &request.names, request.people),
                        paging.links("sessions?words=" + urlEncoded(words) + partyArguments(request.web)))})};
}

WebPage findingsPage(const PageRequest& request) {
  const Layout layout(request.settings.dir);
  const Policy policy = loadPolicy(request.settings);
  const Html title =
      heading("Findings", {"What broke {}, and who has looked at it.", {policyInForce(policy)}});
  if (!wasEverUsed(layout)) return {"Findings", "findings", stacked({title, unusedCard()})};
  const Filter party = partyOfPage(request);
  const PolicyFindings answer = findingsUnder(policy, request.index, party, linkKeysFor(request, party));
  const std::vector<PolicyFinding> open = newestOpen(answer);
  const Paging paging(request.web, open.size(), kSessionsPerPage);
  Html table = openFindingsTable(std::span(open).subspan(paging.skipped, paging.count), answer.missing,
                                 Medium::Screen, request.people);
  if (!open.empty()) table += nothing("To record a review, run `tacet findings review FINDING --note TEXT`.");
  return {"Findings", "findings",
          stacked({title, partyForm(request, "findings", ""), missingWarning(answer.missing),
                   card("Open findings", table,
                        dotted({amount(std::ssize(open), "finding"),
                                paging.links("findings?" + partyArguments(request.web))})),
                   card("Reviews",
                        actsTable(actsIn(LedgerHistory(layout), LedgerTopic::Reviews), kMostActs,
                                  "No review is in the ledger.", request.people),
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
                        actsTable(actsIn(history), kMostActs, "No operator's act or gap is in the ledger.",
                                  request.people),
                        "operators' acts, newest first"),
                   card("How to check it yourself", howToCheck(layout))})};
}

WebPage spoolPage(const PageRequest& request) {
  const LedgerHistory history{Layout(request.settings.dir)};
  return {
      "Spool", "spool",
      stacked({heading("Spool", "What waits to be delivered, and how each target last answered."),
               missingWarning(missingFrom(request.index, {}, {})),
               deliveryCards(request.settings, machinesInScope(request.index.layout()),
                             request.index.sessions(), request.people),
               card("Operators' acts", actsTable(actsIn(history, LedgerTopic::Deliveries), kMostActs,
                                                 "Nobody has steered delivery by hand.", request.people))})};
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
