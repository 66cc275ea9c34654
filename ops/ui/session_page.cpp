#include "config/text.h"
#include "ops/query/record_text.h"
#include "ops/query/session_lookup.h"
#include "ops/query/timeline.h"
#include "ops/query/verdicts.h"
#include "ops/ui/filter_form.h"
#include "ops/ui/pages.h"
#include "ops/ui/view/charts.h"

namespace tacet {
namespace {

constexpr std::size_t kRowsPerPage = 300;
/// The newest page grows to this while it is open, so that no row leaves it.
constexpr std::size_t kMostLiveRows = 1000;
constexpr std::size_t kMostTools = 8;
constexpr std::size_t kMostDepthColumns = 120;

/// What the timeline can be narrowed to.
enum class Strand : std::uint8_t { Risks, Errors, Files, Gaps };
constexpr auto namesOf(Strand /*tag*/) {
  return nameList("risks", "errors", "files", "gaps");
}

struct Row {
  Html what;
  Html outcome;
  Html duration;
  Html bar;
  std::set<Strand> strands;
  const TimelineEntry* entry = nullptr;
  std::string id;
};

Row rowOf(const ToolCall& call, const Session& session) {
  const bool error = call.status == CallStatus::Failed || call.status == CallStatus::Refused;
  const bool named = call.capability && call.category != Category::Mcp;
  const Html notes = dotted({programsOf(call.programs), named ? shown(call.capability->name) : Html(),
                             call.exitCode > 0 ? "exit " + std::to_string(*call.exitCode) : "",
                             call.background ? "in the background" : "", call.agentId ? "by a subagent" : "",
                             call.recoveredBy == RecoveredBy::Reconcile ? "from the transcript" : "",
                             describeAllowance(call.mode, call.asked)});
  Row row{{"<b>{}</b> {}", {shown(call.tool), faint(notes)}},
          badge(call.status),
          call.durationMs ? formatDuration(call.durationMs) : faint("n/a"),
          spanBar(call.position.at.ms - session.startedAt.ms, call.durationMs.value_or(0),
                  session.lastSeenAt.ms - session.startedAt.ms, error ? "error" : "first")};
  if (error) row.strands.insert(Strand::Errors);
  return row;
}

Row rowOf(const ChangedFile& file, LocalNames& names) {
  return {.what = {R"(<span class="change {}">{}</span> <bdi>{}</bdi> {})",
                   {nameOf(file.change.action), nameOf(file.change.action),
                    code(names.fileLabel(file.repository, file.change.path)),
                    faint(file.source == ChangeSource::Edit ? "" : describeSource(file.source))}},
          .strands = {Strand::Files}};
}

Row rowOf(const TimelineEntry& entry, const Session& session, LocalNames& names) {
  if (const auto* call = std::get_if<const ToolCall*>(&entry.what)) return rowOf(**call, session);
  if (const auto* file = std::get_if<const ChangedFile*>(&entry.what)) return rowOf(**file, names);
  if (const auto* gap = std::get_if<const SessionGap*>(&entry.what))
    return {
        .what = describeGap((*gap)->gap), .outcome = badge("gap", Tone::Caution), .strands = {Strand::Gaps}};
  const auto& record = std::get<Record>(entry.what);
  Row row{faint(describeRecord(record))};
  if (const auto* ended = record.as<TurnEnded>(); ended != nullptr && ended->error)
    row = {.what = describeRecord(record), .outcome = badge("error", Tone::Bad), .strands = {Strand::Errors}};
  return row;
}

std::vector<Row> rowsOf(const Timeline& timeline, LocalNames& names) {
  std::vector<Row> rows;
  std::map<Count, Count> uses;
  for (const TimelineEntry& entry : timeline.entries) {
    Row& row = rows.emplace_back(rowOf(entry, timeline.session, names));
    row.entry = &entry;
    // One record may have changed many files.
    const Count earlier = uses[entry.position.seq]++;
    row.id = "seq-" + std::to_string(entry.position.seq) + (earlier > 0 ? "-" + std::to_string(earlier) : "");
    if (entry.risky()) row.strands.insert(Strand::Risks);
  }
  return rows;
}

/// Pages are counted from the newest end. `seq` in the address asks for the one with that row.
Paging pagingOf(const WebRequest& request, const std::vector<Row>& rows) {
  const auto row = std::ranges::find(rows, "seq-" + std::string(request.argument("seq")), &Row::id);
  if (row == rows.end()) return {request, rows.size(), kRowsPerPage};
  return {(rows.end() - row - 1) / static_cast<Count>(kRowsPerPage) + 1, rows.size(), kRowsPerPage};
}

struct TimelineCard {
  Html html;
  /// Holds the first row in place, however many are recorded after it.
  PageAddress pinned;
};

TimelineCard timelineCard(const PageRequest& request, const SessionFile& file, const Timeline& timeline) {
  std::vector<Row> rows = rowsOf(timeline, request.names);
  const auto only = argumentsOf(request.web, {{"--only"}}).choice<Strand>("--only");
  const PageAddress whole = PageAddress("session", request.web).with("id", fullNameOf(file));
  const PageAddress here = whole.with("only", only ? nameOf(*only) : "");
  std::vector<Tab> choices{{{"all {}", {faint(std::ssize(rows))}}, whole.text(), !only}};
  for (const Strand strand : {Strand::Risks, Strand::Errors, Strand::Files, Strand::Gaps}) {
    const Count count =
        std::ranges::count_if(rows, [strand](const Row& row) { return row.strands.contains(strand); });
    choices.push_back({{"{} {}", {nameOf(strand), faint(count)}},
                       whole.with("only", nameOf(strand)).text(),
                       only == strand});
  }
  std::erase_if(rows, [only](const Row& row) { return only && !row.strands.contains(*only); });

  const Paging paging = pagingOf(request.web, rows);
  const auto pin = [&request](const char* name, std::size_t otherwise, std::size_t most) {
    const auto given = parseInteger(request.web.argument(name));
    return std::min(given >= 0 ? static_cast<std::size_t>(*given) : otherwise, most);
  };
  const std::size_t first = pin("from", rows.size() - paging.skipped - paging.count, rows.size());
  const std::size_t room = pin("rows", paging.page == 1 ? kMostLiveRows : paging.count, kMostLiveRows);
  const auto listed = std::span(rows).subspan(first, std::min(room, rows.size() - first));
  HtmlTable table{"~>SEQ", "Time (UTC)", "What", "Outcome", "Risk", "~>Duration", "~"};
  table.wrapRows();
  for (const Row& row : listed) {
    const auto& [position, what, risk] = *row.entry;
    const auto* call = std::get_if<const ToolCall*>(&what);
    Html risks = call != nullptr ? reasonBadges((*call)->reasons, (*call)->labels) : Html();
    if (risk) risks += row.entry->risky() ? badge(*risk) : badge(nameOf(*risk), Tone::Faint);
    table.add({faint(position.seq),
               timeline.withinOneDay() ? formatTime(position.at).substr(11) : shown(position.at), row.what,
               row.outcome, risks, row.duration, row.bar},
              row.id);
  }
  Html body = table.html("There is nothing of this kind.");
  if (const auto later = static_cast<Count>(rows.size() - first - listed.size()); later > 0)
    body += paragraph(link(here.text(), {"{}: go to the newest", {amount(later, "later row")}}));
  Html pages = first > 0 || paging.page > 1 ? paging.links(here, "Newer", "Older") : Html();
  return {card("Timeline", body, pages += tabs(choices)), here.with("page", std::to_string(paging.page))
                                                              .with("from", std::to_string(first))
                                                              .with("rows", std::to_string(room))};
}

/// The main agent's, since a subagent has a context of its own.
Html contextCard(const Timeline& timeline) {
  std::vector<Timestamp> compactions;
  for (const TimelineEntry& entry : timeline.entries) {
    const auto* record = std::get_if<Record>(&entry.what);
    const auto* compacted = record != nullptr ? record->as<ContextCompacted>() : nullptr;
    if (compacted != nullptr && !compacted->agentId) compactions.push_back(entry.position.at);
  }
  std::vector<std::pair<Timestamp, Count>> depths;
  for (const auto& [position, usage] : timeline.session.responses) {
    if (usage.contextDepth && !usage.agentId) depths.emplace_back(position.at, *usage.contextDepth);
  }
  if (depths.empty())
    return card(
        "Context depth",
        nothing(
            "Not measured. It is read from the client's transcript, after each turn or by `tacet audit`."));
  std::ranges::sort(depths);
  const std::size_t perColumn = (depths.size() + kMostDepthColumns - 1) / kMostDepthColumns;
  std::vector<ChartColumn> data;
  for (std::size_t i = 0; i < depths.size(); ++i) {
    const auto [at, depth] = depths[i];
    if (i % perColumn == 0)
      data.push_back(
          {std::to_string(i + 1), "Response " + std::to_string(i + 1) + ", " + formatTime(at), {depth}});
    data.back().values[0] = std::max(data.back().values[0], depth);
    for (const Timestamp compacted : compactions) {
      if (i > 0 && compacted > depths[i - 1].first && compacted <= at) data.back().marked = true;
    }
  }
  const ChartSeries series{"tokens in context", "first"};
  const Html legend =
      compactions.empty() ? chartLegend({series}) : chartLegend({series, {"compaction", "second"}});
  return card("Context depth", columnChart("Context depth at each response", {series}, data) += legend,
              "at each response");
}

Html sessionTiles(const SessionSummary& summary, const Session& session, const Stats& stats,
                  const UsageRow& spent) {
  const UsageCounts tokens = session.usage();
  const bool measured = !session.responses.empty();
  return tiles({{"Length", formatDuration(summary.lastSeenAt.ms - summary.startedAt.ms),
                 amount(summary.prompts, "prompt")},
                {"Tool calls", summary.toolCalls, amount(stats.calls.unknown, "unknown outcome")},
                {"Errors", summary.allErrors(),
                 summary.apiErrors ? Html("with {}", {amount(*summary.apiErrors, "API error")})
                                   : Html("failed or refused")},
                {"Files changed", summary.filesChanged, amount(std::ssize(session.commits), "commit")},
                {"Gaps", summary.gaps, "in what was observed"},
                {"Tokens", measured ? compact(tokens.total()) : "n/a",
                 measured ? compact(tokens.output) + " output" : "not measured"},
                {"Cost", costText(spent),
                 !spent.cost()             ? "not known"
                 : spent.estimatedMicroUsd ? "estimated"
                                           : "as reported"}});
}

}  // namespace

WebPage sessionPage(const PageRequest& request) {
  const SessionFile file =
      findSession(Layout(request.settings.dir), request.settings, request.web.argument("id"));
  const Timeline timeline(file);
  const Session& session = timeline.session;
  const std::vector<ListedSession> listed = request.index.sessions({.log = file.path});
  SessionSummary summary(session);
  if (!listed.empty()) summary.apiErrors = listed.front().summary.apiErrors;
  const SessionCosts costs(request.index, Pricing(request.settings), {file.path}, {.log = file.path});
  const auto [timelineHtml, pinned] = timelineCard(request, file, timeline);
  const bool digests = summary.repository && !request.names.project(summary.repository);
  const Stats stats = request.index.stats({.log = file.path});
  const Verdict verdict = verdictOn(request.settings, file);
  const MissingEvidence missing = missingFrom(request.index, file);
  const Html state("<div>{} {}</div>",
                   {sessionState(summary, missing.about(file)),
                    link(PageAddress("verdict", request.web).text(), verdictBadge(verdict))});
  const Html about = dotted({{"For {}", {personName(request.people, summary.actorId, tenantOf(file.from))}},
                             summary.runtime ? nameOf(*summary.runtime) : "",
                             summary.model ? shown(*summary.model) : Html(),
                             placeOf(summary, request.names),
                             summary.machine ? Html("on {}", {machineName(*summary.machine)}) : Html(),
                             {"started {} UTC", {shown(summary.startedAt)}}});
  const auto unheeded = unheededIn(request.web, {"id", "only", "seq", "page", "from", "rows"});
  PageAddress source = pinned;
  for (const std::string& name : unheeded) source = source.with(name, request.web.argument(name));
  return {"Session " + abbreviated(file.id.text()), "sessions",
          stacked({heading({"Session {}", {sessionName(file, Medium::paper())}}, about, state),
                   unheededNote(unheeded),
                   verdict.ok() ? Html()
                                : card("This page may differ from what was recorded", problemsTable(verdict)),
                   missingWarning(missing), sessionTiles(summary, session, stats, costs.total),
                   columns({contextCard(timeline), card("Tools", toolsTable(stats, kMostTools))}),
                   digests ? digestHint() : Html(), timelineHtml,
                   card("Capabilities", capabilitiesTable(stats))}),
          source.text()};
}

}  // namespace tacet
