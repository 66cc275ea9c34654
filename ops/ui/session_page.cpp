#include "ops/query/record_text.h"
#include "ops/query/session_lookup.h"
#include "ops/query/timeline.h"
#include "ops/ui/pages.h"
#include "ops/ui/view/charts.h"
#include "store/error.h"

namespace tacet {
namespace {

constexpr std::size_t kRowsPerPage = 300;
constexpr std::size_t kMostTools = 8;
constexpr std::size_t kMostDepthColumns = 120;

/// What the timeline can be narrowed to.
enum class Strand : std::uint8_t { Risks, Errors, Files, Gaps };
constexpr auto namesOf(Strand /*tag*/) {
  return nameList("risks", "errors", "files", "gaps");
}

struct Row {
  Position position;
  Html what;
  Html outcome;
  std::optional<Risk> risk;
  Html duration;
  Html bar;
  std::set<Strand> strands;
};

Row rowOf(const ToolCall& call, const Session& session) {
  const bool error = call.status == CallStatus::Failed || call.status == CallStatus::Refused;
  const bool named = call.capability && call.category != Category::Mcp;
  const Html notes = dotted({programsOf(call.programs), named ? shown(call.capability->name) : Html(),
                             call.exitCode > 0 ? "exit " + std::to_string(*call.exitCode) : "",
                             call.background ? "in the background" : "", call.agentId ? "by a subagent" : "",
                             call.recoveredBy == RecoveredBy::Reconcile ? "from the transcript" : ""});
  Row row{call.position,
          {"<b>{}</b> {}", {shown(call.tool), faint(notes)}},
          badge(call.status),
          call.risk,
          call.durationMs ? formatDuration(call.durationMs) : faint("n/a"),
          spanBar(call.position.at.ms - session.startedAt.ms, call.durationMs.value_or(0),
                  session.lastSeenAt.ms - session.startedAt.ms, error ? "error" : "first")};
  if (error) row.strands.insert(Strand::Errors);
  if (call.risk >= kRisky) row.strands.insert(Strand::Risks);
  return row;
}

Row rowOf(const ChangedFile& file, LocalNames& names) {
  Row row{.position = file.position,
          .what = {R"(<span class="change {}">{}</span> <bdi>{}</bdi> {})",
                   {nameOf(file.change.action), nameOf(file.change.action),
                    code(names.fileLabel(file.repository, file.change.path)),
                    faint(file.source == ChangeSource::Scan ? "found by the scan" : "")}},
          .strands = {Strand::Files}};
  if (file.change.action == FileAction::Deleted) {
    row.risk = Risk::Delete;
    row.strands.insert(Strand::Risks);
  }
  return row;
}

void addRowOf(const Record& record, std::vector<Row>& rows) {
  const std::string text = describeRecord(record);
  if (text.empty()) return;
  Row& row = rows.emplace_back(Row{{record.seq, record.occurredAt()}, faint(text)});
  if (const auto* observed = record.as<EventObserved>()) row.risk = observed->risk;
  if (row.risk >= kRisky) row.strands.insert(Strand::Risks);
  if (const auto* ended = record.as<TurnEnded>(); ended != nullptr && ended->error)
    row.strands.insert(Strand::Errors);
}

/// `rows` are those of the records that the fold does not keep.
Html timelineCard(const PageRequest& request, const SessionFile& file, const Session& session,
                  std::vector<Row> rows) {
  for (const ToolCall& call : session.toolCalls) rows.push_back(rowOf(call, session));
  for (const ChangedFile& changed : session.fileChanges) rows.push_back(rowOf(changed, request.names));
  for (const auto& [position, gap] : session.gaps) {
    rows.push_back({.position = position,
                    .what = describeGap(gap),
                    .outcome = badge("gap", Tone::Caution),
                    .strands = {Strand::Gaps}});
  }
  // What was recovered is written down later than it happened.
  const auto place = [byTime = !session.rules.empty()](const Row& row) {
    return std::pair(byTime ? row.position.at.ms : 0, row.position.seq);
  };
  std::ranges::stable_sort(rows, {}, place);

  const auto only = enumNamed<Strand>(request.web.argument("only"));
  std::vector<Tab> choices{{{"all {}", {faint(std::ssize(rows))}}, addressOf(file), !only}};
  for (const Strand strand : {Strand::Risks, Strand::Errors, Strand::Files, Strand::Gaps}) {
    const Count count =
        std::ranges::count_if(rows, [strand](const Row& row) { return row.strands.contains(strand); });
    choices.push_back({{"{} {}", {nameOf(strand), faint(count)}},
                       addressOf(file) + "&only=" + std::string(nameOf(strand)),
                       only == strand});
  }
  std::erase_if(rows, [only](const Row& row) { return only && !row.strands.contains(*only); });

  const Paging paging(request.web, rows.size(), kRowsPerPage);
  const bool oneDay = session.startedAt.text().substr(0, 10) == session.lastSeenAt.text().substr(0, 10);
  HtmlTable table{"~>Record", "Time (UTC)", "What", "Outcome", "Risk", "~>Duration", "~"};
  for (const Row& row : std::span(rows).subspan(rows.size() - paging.skipped - paging.count, paging.count)) {
    table.add({faint(row.position.seq),
               oneDay ? formatTime(row.position.at).substr(11) : shown(row.position.at), row.what,
               row.outcome, row.risk ? badge(*row.risk) : Html(), row.duration, row.bar});
  }
  return card("Timeline", table.html("There is nothing of this kind."),
              paging.links(std::ranges::find(choices, true, &Tab::current)->address) += tabs(choices));
}

/// The main agent's, since a subagent has a context of its own.
Html contextCard(const Session& session, const std::vector<Timestamp>& compactions) {
  std::vector<std::pair<Timestamp, Count>> depths;
  for (const auto& [position, usage] : session.responses) {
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

Html sessionTiles(const SessionSummary& summary, const Session& session, const Stats& stats) {
  const UsageCounts tokens = session.usage();
  const bool measured = !session.responses.empty();
  return tiles({{"Length", formatDuration(summary.lastSeenAt.ms - summary.startedAt.ms),
                 amount(summary.prompts, "prompt")},
                {"Tool calls", summary.toolCalls, amount(stats.calls.unknown, "unknown outcome")},
                {"Errors", summary.errors, "failed or refused"},
                {"Files changed", summary.filesChanged, amount(std::ssize(session.commits), "commit")},
                {"Gaps", summary.gaps, "in what was observed"},
                {"Tokens", measured ? compact(tokens.total()) : "n/a",
                 measured ? compact(tokens.output) + " output" : "not measured"}});
}

}  // namespace

WebPage sessionPage(const PageRequest& request) {
  const SessionFile file =
      findSession(Layout(request.settings.dir), request.settings, request.web.argument("id"));
  std::vector<Row> rows;
  std::vector<Timestamp> compactions;
  const auto session = readSession(file, [&](const Record& record) {
    addRowOf(record, rows);
    if (const auto* compacted = record.as<ContextCompacted>(); compacted != nullptr && !compacted->agentId)
      compactions.push_back(record.occurredAt());
  });
  if (!session) throw Error("the log of this session holds no record; run `tacet verify`");
  const SessionSummary summary(*session);
  const Stats stats = request.index.stats({.log = file.path});
  const Verdict verdict = verdictOn(request.settings, file);
  const Html state("<div>{} {}</div>", {sessionState(summary), link("verdict", verdictBadge(verdict))});
  const Html about = dotted({{"For {}", {shown(summary.actorId)}},
                             summary.runtime ? nameOf(*summary.runtime) : "",
                             summary.model ? shown(*summary.model) : Html(),
                             placeOf(summary, request.names),
                             summary.machine ? Html("on {}", {machineName(*summary.machine)}) : Html(),
                             {"started {} UTC", {shown(summary.startedAt)}}});
  return {
      "Session " + abbreviated(file.id.text()), "sessions",
      stacked({heading({"Session {}", {sessionName(file, Medium::Paper)}}, about, state),
               verdict.ok() ? Html()
                            : card("This page may differ from what was recorded", problemsTable(verdict)),
               leftOutWarning(stats), sessionTiles(summary, *session, stats),
               columns({contextCard(*session, compactions), card("Tools", toolsTable(stats, kMostTools))}),
               timelineCard(request, file, *session, std::move(rows)),
               card("Capabilities", capabilitiesTable(stats))})};
}

}  // namespace tacet
