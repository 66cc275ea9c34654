#include "config/joining.h"
#include "ops/query/record_text.h"
#include "ops/ui/view/charts.h"
#include "ops/ui/view/sections.h"

namespace tacet {
namespace {

constexpr Count kSecond = 1000;
constexpr Count kMinute = 60 * kSecond;
constexpr Count kHour = 60 * kMinute;
constexpr Count kDay = 24 * kHour;
constexpr Count kMostStretches = 48;

struct Stretch {
  Count ms;
  std::string_view name;
};

Stretch stretchFor(Count spanMs) {
  constexpr std::array<Stretch, 12> kStretches{{{kSecond, "second"},
                                                {5 * kSecond, "5 seconds"},
                                                {15 * kSecond, "15 seconds"},
                                                {kMinute, "minute"},
                                                {5 * kMinute, "5 minutes"},
                                                {15 * kMinute, "15 minutes"},
                                                {kHour, "hour"},
                                                {6 * kHour, "6 hours"},
                                                {kDay, "day"},
                                                {7 * kDay, "7 days"},
                                                {30 * kDay, "30 days"},
                                                {365 * kDay, "365 days"}}};
  for (const Stretch& stretch : kStretches) {
    if (spanMs / stretch.ms < kMostStretches) return stretch;
  }
  return {spanMs / kMostStretches, "column"};
}

/// As much of the time as tells the columns apart.
std::string tickOf(Timestamp start, Count stretchMs) {
  const std::string time = formatTime(start);
  if (stretchMs < kMinute) return time.substr(11);
  if (stretchMs <= kHour) return time.substr(11, 5);
  if (stretchMs > 7 * kDay) return time.substr(0, 7);
  const auto month = static_cast<std::size_t>(std::stoi(time.substr(5, 2)) - 1);
  return std::string("JanFebMarAprMayJunJulAugSepOctNovDec").substr(month * 3, 3) + " " +
         std::to_string(std::stoi(time.substr(8, 2)));
}

/// What a record without a call of its own did.
Html riskyActOf(const ListedEvent& event) {
  if (const auto* changed = event.record.as<FilesChanged>()) {
    return amount(std::ranges::count(changed->files, FileAction::Deleted, &FileChange::action), "file") +=
           " deleted";
  }
  if (const auto* observed = event.record.as<EventObserved>()) {
    return dotted({shown(observed->event), observed->name ? shown(*observed->name) : Html()});
  }
  const auto* called = event.record.as<ToolCalled>();
  const auto* requested = event.record.as<ToolRequested>();
  const Html programs = called != nullptr      ? programsOf(called->programs)
                        : requested != nullptr ? programsOf(requested->programs)
                                               : Html();
  return {"{} {}", {shown(event.tool), faint(programs)}};
}

}  // namespace

Html missingWarning(const MissingEvidence& missing) {
  if (!missing.any()) return {};
  const Tone tone = missing.failsAList() ? Tone::Bad : missing.failsADenial() ? Tone::Caution : Tone::Plain;
  Html text = Html::trusted("<strong>Evidence is missing.</strong>");
  for (const std::string& reason : missing.reasons()) text += Html("<br>{}.", {prose(reason)});
  return callout(text, tone);
}

Html statsTiles(const Stats& stats, Count apiErrors) {
  const CallStats& calls = stats.calls;
  const auto p95 = [](const Durations& durations) {
    return "p95 " + formatDuration(durations.percentile(95));
  };
  Html errors("{} failed or refused", {calls.errors});
  if (apiErrors > 0) errors += Html(", and {}", {amount(apiErrors, "API error")});
  return tiles({{"Sessions", stats.sessions, amount(stats.turns, "prompt")},
                {"Tool calls", calls.calls, amount(calls.unknown, "unknown outcome")},
                {"Error rate", percentage(calls.errorRate()), errors},
                {"Median turn", formatDuration(stats.turnLatency.percentile(50)), p95(stats.turnLatency)},
                {"Tokens", stats.tokens ? compact(stats.tokens->total()) : "n/a",
                 stats.tokens ? compact(stats.tokens->output) + " output" : "not measured"},
                {"Peak context", stats.peakContext ? compact(*stats.peakContext) : "n/a",
                 stats.measuredCompactions() ? amount(stats.compactions, "compaction") : "not measured"}});
}

Html activityCharts(const std::optional<ActiveSpan>& span, const Filter& filter,
                    const std::function<std::map<Timestamp, ActivitySpan>(Count stretchMs)>& activityBy) {
  if (!span) return {};
  const Timestamp first = std::max(span->first, filter.since.value_or(span->first));
  const Timestamp last = std::min(span->last, filter.until.value_or(span->last));
  const auto [ms, name] = stretchFor(last.ms - first.ms);
  std::map<Timestamp, ActivitySpan> activity = activityBy(ms);

  std::vector<ChartColumn> calls;
  std::vector<ChartColumn> errors;
  std::vector<ChartColumn> tokens;
  std::vector<ChartSeries> errorKinds{{"failed or refused calls", "error"}};
  if (std::ranges::any_of(activity, [](const auto& stretch) { return stretch.second.apiErrors > 0; }))
    errorKinds.push_back({"API errors", "second"});
  bool measured = false;
  for (Timestamp start{first.ms - first.ms % ms}; start <= last; start.ms += ms) {
    const ActivitySpan& then = activity[start];
    const ChartColumn column{tickOf(start, ms), "From " + formatTime(start)};
    calls.emplace_back(column).values = {then.calls};
    errors.emplace_back(column).values = {then.errors, then.apiErrors};
    errors.back().values.resize(errorKinds.size());
    tokens.push_back(column);
    if (const auto& used = then.tokens)
      tokens.back().values = {used->cacheRead, used->cacheWrite, used->input, used->output};
    measured = measured || then.tokens;
  }
  const std::string per = " per " + std::string(name);
  const auto chart = [&per](std::string_view title, const std::string& what,
                            const std::vector<ChartSeries>& series, const std::vector<ChartColumn>& data) {
    return card(title, columnChart(what + per, series, data) += chartLegend(series), per + ", UTC");
  };
  return columns({chart("Activity", "Tool calls", {{"tool calls", "first"}}, calls),
                  chart("Errors", "Errors", errorKinds, errors),
                  measured ? chart("Tokens", "Tokens",
                                   {{"cache read", "fourth"},
                                    {"cache write", "third"},
                                    {"input", "first"},
                                    {"output", "second"}},
                                   tokens)
                           : card("Tokens", nothing("Not measured. Tokens are read from the client's "
                                                    "transcript, after each turn or by `tacet audit`."))});
}

Html costCard(const SessionCosts& costs, const Html& aside) {
  if (!costs.total.cost()) {
    Html body = nothing(
        "Not known. No client reported a cost, and none could be estimated from a list in `prices_file`.");
    for (const std::string& note : costs.notes()) body += nothing(note);
    return card("Cost", body);
  }
  const Count first = costs.days.front().firstAt.ms;
  const Stretch fitting = stretchFor(costs.days.back().firstAt.ms - first);
  const auto [ms, name] = fitting.ms > kDay ? fitting : Stretch{kDay, "day"};
  std::vector<ChartColumn> data;
  for (const UsageRow& day : costs.days) {
    while (std::ssize(data) <= day.firstAt.ms / ms - first / ms) {
      const Timestamp start{(first / ms + std::ssize(data)) * ms};
      data.push_back({tickOf(start, ms), "From " + formatTime(start), {0, 0}});
    }
    data.back().values[0] += day.microUsd.value_or(0);
    data.back().values[1] += day.cost().value_or(0) - day.microUsd.value_or(0);
  }
  std::vector<ChartSeries> series{{"reported", "first"}, {"estimated", "fourth"}};
  if (!costs.total.estimatedMicroUsd) series.pop_back();
  for (ChartColumn& column : data) {
    column.values.resize(series.size());
    for (Count& value : column.values) value = (value + 5000) / 10'000;
  }
  const std::string per = " per " + std::string(name);
  Html body = columnChart("Cost" + per, series, data, ChartUnit::Cents) += chartLegend(series);
  for (const std::string& note : costs.notes()) body += nothing(note);
  return card("Cost", body, dotted({{"<b>{}</b> in all", {costText(costs.total)}}, per + ", UTC", aside}));
}

Html toolsTable(const Stats& stats, std::size_t most) {
  const auto ranked = stats.rankedTools();
  const Count busiest = ranked.empty() ? 0 : ranked.front().second.calls;
  HtmlTable table{"Tool", "", ">Calls", ">Errors", "~>p50", "~>p95"};
  const auto add = [&](const Html& name, const CallStats& tool, Count whole) {
    table.add({name, shareBar(tool.calls, tool.errors, whole), tool.calls, alarming(tool.errors),
               formatDuration(tool.durations.percentile(50)), formatDuration(tool.durations.percentile(95))});
  };
  const std::size_t listed = ranked.size() > most ? most - 1 : ranked.size();
  CallStats others;
  for (std::size_t i = listed; i < ranked.size(); ++i) others += ranked[i].second;
  const Count whole = std::max(busiest, others.calls);
  for (std::size_t i = 0; i < listed; ++i) add(shown(ranked[i].first), ranked[i].second, whole);
  if (others.calls > 0)
    add(faint(amount(static_cast<Count>(ranked.size() - listed), "other")), others, whole);
  return table.html("No tool was called.");
}

Html capabilitiesTable(const Stats& stats) {
  std::set<std::string> all = stats.available;
  all.insert(stats.used.begin(), stats.used.end());
  all.insert(stats.lost.begin(), stats.lost.end());
  HtmlTable table{"Capability", "Kind", "Available", "Used", "Lost"};
  for (const std::string& id : all) {
    const std::string kind = id.substr(0, id.find(':'));
    const std::string name = id.substr(id.find(':') + 1);
    table.add({breakable(abbreviated(name)),
               faint(kind == "mcp"     ? "MCP tool"
                     : kind == "agent" ? "subagent"
                                       : kind),
               stats.available.contains(id) ? badge("listed")
                                            : faint(stats.available.empty() ? "" : "not reported"),
               stats.used.contains(id) ? badge("used", Tone::Good) : faint("not seen"),
               stats.lost.contains(id) ? badge("lost", Tone::Bad) : Html()});
  }
  if (all.empty() || !stats.available.empty())
    return table.html("No MCP tool, skill or subagent was listed or used.");
  return table.html() +=
         nothing("The client did not report what was available, so there may have been more.");
}

Html programsOf(const std::vector<Program>& programs) {
  return joined(programs, ", ", [](Program program) { return nameOf(program); });
}

Html reasonBadges(const std::vector<CallReason>& reasons, const std::vector<Identifier>& labels) {
  Html all;
  for (const CallReason reason : reasons) all += badge(nameOf(reason), Tone::Caution) += " ";
  for (const Identifier& label : labels) all += badge(shown(label), Tone::Caution) += " ";
  return all;
}

Html riskyActsTable(const std::vector<ListedEvent>& events, const Medium& medium, const People& people,
                    const MissingEvidence& missing) {
  const bool paper = !medium.links;
  HtmlTable table{"Time (UTC)", "Risk", "~Act", "Outcome", "~For", "Session", "~>SEQ"};
  table.wrapRows();
  for (const ListedEvent& event : events) {
    Html risk = reasonBadges(event.reasons, event.labels);
    if (event.risk >= kRisky && (paper || risk.empty() || event.risk == Risk::Destructive))
      risk += badge(*event.risk);
    const Html allowance = paper ? faint(describeAllowance(event.mode, event.asked)) : Html();
    table.add({shown(event.cursor.at), risk, dotted({riskyActOf(event), allowance}),
               event.status ? badge(*event.status) : Html(),
               personName(people, event.actorId, tenantOf(event.file.from)),
               sessionName(event.file, medium, event.shownSeq()) += damageMark(event.file, missing),
               event.shownSeq()});
  }
  return table.html(missing.any() ? "No risky act is in the evidence that is here."
                                  : "No risky act was recorded.");
}

}  // namespace tacet
