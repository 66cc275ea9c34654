#include <algorithm>
#include <map>

#include "hook/worktree/repository.h"
#include "ops/cli/terminal.h"
#include "ops/clients/transcript_usage.h"
#include "ops/custody/reconcile/repairs.h"
#include "ops/query/session_json.h"
#include "ops/query/session_lookup.h"
#include "ops/transcript/commands.h"
#include "store/error.h"
#include "store/json_writer.h"
#include "store/keys.h"

namespace tacet {
namespace {

/// What the figures leave out.
struct Caveats {
  DirectReading reading;
  Count provisional = 0;  ///< Sessions whose end was not observed, so that more may follow.
};

void tallyStore(const Layout& layout, Timestamp since, UsageTally& tally, Caveats& caveats) {
  forEachSession(layout, [&](const Session& session) {
    tally.add(usageOf(session));
    if (session.lastSeenAt < since) return;
    if (session.responses.empty() && session.prompts > 0) ++caveats.reading.withoutUsage;
    if (!session.responses.empty() && !session.ended && !session.imported) ++caveats.provisional;
    for (const auto& [position, gap] : session.gaps) {
      if (gap.reason == GapReason::TranscriptLineUnread) caveats.reading.badLines += gap.count.value_or(1);
      if (gap.reason != GapReason::ForkUnresolved) continue;
      caveats.reading.warnings.push_back(session.id.text() +
                                         " is an unresolved fork: its parent was not found");
    }
    if (session.missingRecords > 0) {
      caveats.reading.problems.push_back(session.id.text() +
                                         " has records that have not arrived; see `tacet fleet`");
    }
    if (session.unreadRecords > 0) {
      caveats.reading.problems.push_back(session.id.text() +
                                         " has records that cannot be read; run `tacet verify`");
    }
  });
}

/// The store has only a digest of each project. The transcripts that are still here know their folders.
std::map<std::string, std::string> projectNames(const Invocation& call) {
  std::set<std::string> folders{resolvedPath(".")};
  if (call.settings().contentAccess) {
    for (const Transcript& transcript : discover(call.settings()).transcripts)
      folders.insert(transcript.main().cwd);
  }
  std::map<std::string, std::string> names;
  for (const LinkKey& key : knownLinkKeys(call.layout(), call.settings())) {
    for (const std::string& folder : folders) {
      if (folder.starts_with('/')) names.emplace(projectDigest(folder, key).text(), folder);
    }
  }
  return names;
}

std::string grouped(std::optional<Count> number) {
  if (!number) return "n/a";
  const std::string digits = std::to_string(*number);
  std::string text;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    if (at > 0 && (digits.size() - at) % 3 == 0) text += ',';
    text += digits[at];
  }
  return text;
}

std::string dollars(std::optional<Count> microUsd) {
  if (!microUsd) return "n/a";
  const Count cents = (*microUsd + 5000) / 10'000;
  return "$" + grouped(cents / 100) + "." + std::to_string(100 + cents % 100).substr(1);
}

void printTable(const UsageReport& report, UsageGrouping grouping,
                const std::map<std::string, std::string>& names) {
  constexpr auto kHeadings = nameList("DAY (UTC)", "SESSION", "MODEL", "PROJECT", "ACTOR");
  Table table({std::string(kHeadings.at(static_cast<std::size_t>(grouping))), "RESPONSES", "INPUT",
               "CACHE WRITE", "CACHE READ", "OUTPUT", "COST", "PEAK CONTEXT"});
  const auto add = [&table](const std::string& label, const UsageRow& row) {
    table.add({label, grouped(row.responses), grouped(row.counts.input), grouped(row.counts.cacheWrite),
               grouped(row.counts.cacheRead), grouped(row.counts.output), dollars(row.microUsd),
               grouped(row.peakDepth)});
  };
  for (const UsageRow& row : report.rows) {
    const auto name = names.find(row.key);
    add(name != names.end() ? name->second : abbreviated(row.key.empty() ? "unknown" : row.key), row);
  }
  add("Total", report.total);
  table.print();
  if (report.total.microUsd && report.sessionsWithoutCost > 0) {
    printLine(
        "The cost leaves out " + counted(report.sessionsWithoutCost, "session") + " that reported none.",
        Tone::Caution);
  }
  if (report.compactions.empty()) return;
  const auto deepest = std::ranges::max_element(report.compactions, {}, &UsageReport::Compaction::peakDepth);
  printLine(counted(std::ssize(report.compactions), "compaction") + "; the deepest context before one was " +
                grouped(deepest->peakDepth) + ".",
            Tone::Faint);
}

void writeMeasures(JsonWriter& out, const UsageRow& row) {
  out.field("responses", row.responses).field("peakContextDepth", row.peakDepth);
  out.field("costUsd", row.microUsd ? std::optional(static_cast<double>(*row.microUsd) / 1e6) : std::nullopt);
}

void printAsJson(const UsageReport& report, UsageGrouping grouping, const Caveats& caveats) {
  JsonWriter out;
  out.object([&] {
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
    out.field("provisionalSessions", caveats.provisional)
        .field("sessionsWithoutUsage", caveats.reading.withoutUsage);
    out.field("sessionsWithoutCost", report.sessionsWithoutCost).field("badLines", caveats.reading.badLines);
  });
  printJson(out.text());
}

void printCaveats(const Caveats& caveats) {
  if (caveats.provisional > 0) {
    printLine("Provisional: " + counted(caveats.provisional, "session has", "sessions have") + " not ended.",
              Tone::Caution);
  }
  if (caveats.reading.withoutUsage > 0) {
    printLine("No usage is known for " + counted(caveats.reading.withoutUsage, "session") + ".",
              Tone::Caution);
  }
  if (caveats.reading.badLines > 0) {
    printLine(counted(caveats.reading.badLines, "transcript line") + " could not be read.", Tone::Caution);
  }
}

int usage(const Invocation& call) {
  const auto grouping = enumNamed<UsageGrouping>(call.value("--by").value_or("day"));
  if (!grouping) throw Error("--by must be day, session, model, project or actor", Error::Kind::Usage);
  const Timestamp since = call.moment("--since").value_or(Timestamp{});
  const bool direct = call.has("--from") || call.has("PATH");
  if (direct && grouping == UsageGrouping::Actor) {
    throw Error("a transcript names no actor; leave out --from", Error::Kind::Usage);
  }
  if (direct && grouping == UsageGrouping::Project) requireContentAccess(call.settings());

  UsageTally tally;
  Caveats caveats;
  if (direct) {
    std::vector<std::string> paths = call.values("--from");
    std::ranges::move(call.values("PATH"), std::back_inserter(paths));
    caveats.reading = tallyTranscripts(discover(call.settings(), paths), since, tally);
  } else {
    tallyStore(call.layout(), since, tally, caveats);
  }
  const UsageReport report = tally.report(*grouping, since);
  if (call.json()) {
    printAsJson(report, *grouping, caveats);
  } else if (report.rows.empty()) {
    printLine(direct ? "These transcripts hold no token counts for that time."
                     : "No usage is recorded for that time. `tacet import` takes in earlier sessions.");
  } else {
    const bool digested = !direct && grouping == UsageGrouping::Project;
    printTable(report, *grouping, digested ? projectNames(call) : std::map<std::string, std::string>());
  }
  if (!call.json()) printCaveats(caveats);
  return reportTroubles(caveats.reading.warnings, caveats.reading.problems);
}

}  // namespace

Command usageCommand() {
  using Takes = Option::Takes;
  return {"usage",
          "Add up tokens and cost, and show how deep contexts grew",
          {{"--by", Takes::Value, "What a row is; day by default", "day|session|model|project|actor"},
           {"--since", Takes::Value, "Only from this date, or for this long, such as 7d", "DATE"},
           {"--from", Takes::Values, "Read these transcripts instead of the store", "PATH"},
           {"PATH", Takes::Values, "More transcripts for --from"},
           jsonOption()},
          usage};
}

}  // namespace tacet
