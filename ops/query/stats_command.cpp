#include <cmath>

#include "ops/cli/terminal.h"
#include "ops/query/commands.h"
#include "ops/query/index/index.h"

namespace tacet {
namespace {

std::string decimal(std::optional<double> value, double scale = 1, const char* unit = "") {
  if (!value) return "n/a";
  const auto tenths = std::llround(*value * scale * 10);
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + unit;
}

std::string spread(const Durations& durations) {
  return "p50 " + formatDuration(durations.percentile(50)) + ", p95 " +
         formatDuration(durations.percentile(95));
}

std::string listed(const std::set<std::string>& names, const char* otherwise) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text.empty() ? otherwise : text;
}

void print(const Stats& stats) {
  const auto& tokens = stats.tokens;
  const auto& peak = stats.peakContext;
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
  summary.add({"tokens", !tokens ? "n/a"
                                 : std::to_string(tokens->input) + " input, " +
                                       std::to_string(tokens->cacheWrite) + " cache write, " +
                                       std::to_string(tokens->cacheRead) + " cache read, " +
                                       std::to_string(tokens->output) + " output"});
  summary.add({"peak context", peak ? std::to_string(*peak) : "n/a"});
  summary.add({"compactions", tokens ? std::to_string(stats.compactions) : "n/a"});
  summary.add({"capabilities listed", listed(stats.available, "n/a")});
  summary.add({"capabilities used", listed(stats.used, "none")});
  summary.add({"capabilities lost", listed(stats.lost, "none")});
  summary.print();
  if (stats.tools.empty()) return;

  Table tools({"TOOL", "CALLS", "ERRORS", "ERROR RATE", "P50", "P95"});
  for (const auto& [name, tool] : stats.rankedTools()) {
    tools.add({abbreviated(name.text()), tool.calls, tool.errors, decimal(tool.errorRate(), 100, "%"),
               formatDuration(tool.durations.percentile(50)), formatDuration(tool.durations.percentile(95))});
  }
  printLine();
  tools.print();
}

int showStats(const Invocation& call) {
  const Filter filter = filterFrom(call);
  const Stats stats = Index(call.layout()).stats(filter);
  if (call.json()) {
    JsonWriter out;
    stats.write(out);
    printJson(out.text());
  } else {
    print(stats);
  }
  return 0;
}

}  // namespace

Command statsCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Sessions);
  options.push_back(jsonOption());
  return {"stats", "Sum up whole sessions: calls, errors, durations, tokens and capabilities", options,
          showStats};
}

}  // namespace tacet
