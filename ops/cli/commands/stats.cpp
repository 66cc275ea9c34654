#include "ops/query/stats.h"

#include <cmath>

#include "config/joining.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/query/filter.h"
#include "ops/query/index/index.h"
#include "ops/query/missing_evidence.h"
#include "store/session_records.h"

namespace tacet {
namespace {

std::string decimal(std::optional<double> value, double scale = 1, const char* unit = "") {
  if (!value) return "n/a";
  const auto tenths = std::llround(*value * scale * 10);
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + unit;
}

std::string whole(std::optional<Count> value) {
  return value ? std::to_string(*value) : "n/a";
}

std::string spread(const Durations& durations) {
  return "p50 " + formatDuration(durations.percentile(50)) + ", p95 " +
         formatDuration(durations.percentile(95));
}

std::string listed(const std::set<std::string>& names, const char* otherwise) {
  return names.empty() ? otherwise : joined(names);
}

void print(const Stats& stats) {
  Table summary;
  summary.add({"sessions", stats.sessions});
  summary.add({"turns", stats.turns});
  summary.add(
      {"tool calls", std::to_string(stats.calls.calls) + ", " + decimal(stats.callsPerTurn()) + " a turn"});
  summary.add({"errors", std::to_string(stats.calls.errors) + ", " +
                             decimal(stats.calls.errorRate(), 100, "%") + " of known outcomes"});
  summary.add({"unknown outcomes", stats.calls.unknown});
  summary.add({"call duration", spread(stats.calls.durations)});
  summary.add({"turn latency", spread(stats.turnLatency)});
  summary.add({"tokens", stats.tokens ? tokenText(*stats.tokens) : "n/a"});
  summary.add({"peak context", whole(stats.peakContext)});
  summary.add({"compactions", whole(stats.measuredCompactions())});
  summary.add({"capabilities available", listed(stats.available, "n/a (the client listed none)")});
  summary.add({"capabilities used", listed(stats.used, "none seen")});
  summary.add({"capabilities lost", listed(stats.lost, "none seen")});
  summary.print();
  if (stats.tools.empty()) return;

  Table tools({"TOOL", "CALLS", "SHARE", "ERRORS", "ERROR RATE", "P50", "P95"});
  for (const auto& [name, tool] : stats.rankedTools()) {
    const double share = static_cast<double>(tool.calls) / static_cast<double>(stats.calls.calls);
    tools.add({abbreviated(name.text()), tool.calls, decimal(share, 100, "%"), tool.errors,
               decimal(tool.errorRate(), 100, "%"), formatDuration(tool.durations.percentile(50)),
               formatDuration(tool.durations.percentile(95))});
  }
  printLine();
  tools.print();
}

int showStats(const Invocation& call) {
  const Filter filter = filterFrom(call, call.settings());
  Index index(call.layout());
  const Stats stats = index.stats(filter);
  const MissingEvidence missing = missingFrom(index, filter, call.linkKeys());
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      stats.writeMembers(out);
      missing.writeMember(out.field("recordsLeftOut", missing.records()));
    });
  } else {
    print(stats);
  }
  return reportMissing(missing);
}

}  // namespace

Command statsCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Sessions);
  options.push_back(jsonOption());
  return {"stats", "Sum up whole sessions: calls, errors, durations, tokens and capabilities", options,
          showStats};
}

}  // namespace tacet
