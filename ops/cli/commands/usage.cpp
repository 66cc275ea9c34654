#include <algorithm>
#include <cmath>
#include <map>

#include "config/joining.h"
#include "hook/worktree/repository.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/clients/transcript_usage.h"
#include "ops/custody/reconcile/repairs.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "ops/query/scope.h"
#include "ops/query/session_json.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

std::string depthText(std::optional<Count> tokens) {
  return tokens ? grouped(*tokens) : "n/a";
}

void printTable(const UsageReport& report, UsageGrouping grouping, const std::string& zone, bool estimating,
                const std::map<std::string, std::string>& names) {
  constexpr auto kHeadings = nameList("DAY", "SESSION", "MODEL", "PROJECT", "PERSON", "TEAM");
  const bool byTeam = grouping == UsageGrouping::Team;
  Table table({std::string(kHeadings.at(static_cast<std::size_t>(grouping))) +
                   (grouping == UsageGrouping::Day ? " (" + zone + ")" : ""),
               "RESPONSES", "INPUT", "CACHE WRITE", "CACHE READ", "OUTPUT", "COST", "PEAK CONTEXT"});
  const auto add = [&table](const std::string& label, const UsageRow& row) {
    table.add({label, grouped(row.responses), grouped(row.counts.input), grouped(row.counts.cacheWrite),
               grouped(row.counts.cacheRead), grouped(row.counts.output), costText(row),
               depthText(row.peakDepth)});
  };
  for (const UsageRow& row : report.rows) {
    const auto name = names.find(row.key);
    const std::string key = row.key.empty() ? (byTeam ? "(no team)" : "unknown") : abbreviated(row.key);
    add(name != names.end() ? name->second : row.name.empty() ? key : row.name, row);
  }
  add("Total", report.total);
  table.print();
  for (const std::string& note : costNotes(report, estimating)) printLine(note, Tone::Caution);
  if (report.compactions.empty()) return;
  const auto deepest = std::ranges::max_element(report.compactions, {}, &UsageReport::Compaction::peakDepth);
  printLine(counted(std::ssize(report.compactions), "compaction") + "; the deepest context before one was " +
                depthText(deepest->peakDepth) + ".",
            Tone::Faint);
}

void writeMeasures(JsonWriter& out, const UsageRow& row) {
  out.field("responses", row.responses).field("peakContextDepth", row.peakDepth);
  out.field("costUsd", row.microUsd ? std::optional(static_cast<double>(*row.microUsd) / 1e6) : std::nullopt);
  out.field("estimatedCostUsd",
            row.estimatedMicroUsd ? std::optional(std::round(*row.estimatedMicroUsd) / 1e6) : std::nullopt);
}

void printAsJson(const UsageReport& report, UsageGrouping grouping, const std::string& zone,
                 const UsageCaveats& caveats, const MissingEvidence& missing) {
  printJsonObject([&](JsonWriter& out) {
    out.key("totals").object([&] { writeCounts(out, report.total.counts); });
    writeMeasures(out, report.total);
    out.field("by", grouping).key("rows").objects(report.rows, [&out](const UsageRow& row) {
      out.field("key", row.key.empty() ? std::nullopt : std::optional(row.key));
      writeCounts(out, row.counts);
      writeMeasures(out, row);
    });
    out.key("compactions").objects(report.compactions, [&out](const UsageReport::Compaction& compaction) {
      out.field("sessionId", compaction.sessionId).field("at", compaction.at);
      out.field("peakContextDepth", compaction.peakDepth);
    });
    out.field("provisionalSessions", caveats.provisional).field("sessionsWithoutUsage", caveats.withoutUsage);
    out.field("sessionsWithoutCost", report.sessionsWithoutCost).field("badLines", caveats.badLines);
    out.field("timezone", zone).field("unpricedModels", report.unpricedModels);
    missing.writeMember(out);
  });
}

void printCaveats(const UsageCaveats& caveats) {
  if (caveats.provisional > 0) {
    printLine("Provisional: " + counted(caveats.provisional, "session has", "sessions have") + " not ended.",
              Tone::Caution);
  }
  if (caveats.withoutUsage > 0) {
    printLine("No usage is known for " + counted(caveats.withoutUsage, "session") + ".", Tone::Caution);
  }
  if (caveats.badLines > 0) {
    printLine(counted(caveats.badLines, "transcript line") + " could not be read.", Tone::Caution);
  }
}

int usage(const Invocation& call) {
  const auto grouping = enumNamed<UsageGrouping>(call.value("--by").value_or("day"));
  if (!grouping) throw usageError("--by must be day, session, model, project, actor or team");
  const std::string zoneName(trimmed(call.value("--timezone").value_or("UTC")));
  const TimeZone zone(zoneName);
  const Period period = call.period(&zone);
  const bool direct = call.has("--from") || call.has("PATH");
  if (direct && (grouping == UsageGrouping::Actor || grouping == UsageGrouping::Team || call.has("--actor") ||
                 call.has("--team") || call.has("--tenant"))) {
    throw usageError("a transcript names no person; leave out --from");
  }
  if (direct && grouping == UsageGrouping::Project) requireContentAccess(call.settings());
  std::optional<PriceList> prices;
  if (!call.settings().pricesFile.empty()) prices.emplace(call.settings().pricesFile);
  if (grouping == UsageGrouping::Team && call.people().roster().rows().empty())
    throw usageError("--by team needs a roster; see `tacet serve roster import`");

  UsageTally tally;
  UsageCaveats caveats;
  MissingEvidence missing;
  if (direct) {
    std::vector<std::string> paths = call.values("--from");
    std::ranges::move(call.values("PATH"), std::back_inserter(paths));
    caveats = tallyTranscripts(discover(call.settings(), paths), period, tally);
  } else {
    Index index(call.layout());
    Filter filter = partyFrom(call, call.settings());
    filter.since = period.since;
    filter.until = period.until;
    missing = missingFrom(index, filter, filter.actors ? call.linkKeys() : std::vector<LinkKey>());
    caveats = tallyStore(call.layout(), filter, call.people(), tally, index.latestRepositoryNames());
  }
  const UsageReport report = tally.report({*grouping, period, zone, prices ? &*prices : nullptr});
  if (call.json()) {
    printAsJson(report, *grouping, zoneName, caveats, missing);
  } else if (report.rows.empty()) {
    printLine(direct ? "These transcripts hold no token counts for that time."
                     : "No usage is recorded for that time. `tacet import` takes in earlier sessions.");
  } else {
    const bool digested = !direct && grouping == UsageGrouping::Project;
    printTable(report, *grouping, zoneName, prices.has_value(),
               digested ? projectNames(call) : std::map<std::string, std::string>());
  }
  if (!call.json()) printCaveats(caveats);
  reportMissing(missing);
  return std::max(reportTroubles(caveats.warnings, caveats.problems), missing.lacksRecords() ? 1 : 0);
}

}  // namespace

/// The store has only a digest of each project. The transcripts that are still here know their folders.
std::map<std::string, std::string> projectNames(const Invocation& call) {
  if (currentScope() != nullptr) return {};
  std::set<std::string> folders{resolvedPath(".")};
  if (call.settings().contentAccess) {
    for (const Transcript& transcript : discover(call.settings()).transcripts)
      folders.insert(transcript.main().cwd);
  }
  std::map<std::string, std::string> names;
  for (const LinkKey& key : call.linkKeys()) {
    for (const std::string& folder : folders) {
      if (folder.starts_with('/')) names.emplace(projectDigest(folder, key).text(), folder);
    }
  }
  return names;
}

Command usageCommand() {
  return {
      "usage", "Add up tokens and cost, and show how deep contexts grew",
      withPartyOptions(
          {{"--by", Takes::Value, "What a row is; day by default", "day|session|model|project|actor|team"},
           {"--since", Takes::Value, "Only from this date, or for this long, such as 7d", "DATE"},
           {"--until", Takes::Value, "Only before this time; a date includes that day", "DATE"},
           {"--timezone", Takes::Value, "Where days begin, such as Europe/Berlin; UTC by default", "ZONE"},
           {"--from", Takes::Values, "Read these transcripts instead of the store", "PATH"},
           {"PATH", Takes::Values, "More transcripts for --from"},
           jsonOption()}),
      usage};
}

}  // namespace tacet
