#include "ops/cli/commands/ui.h"

#include <cstdio>

#include "config/text.h"
#include "ops/cli/commands/query.h"
#include "ops/cli/given_files.h"
#include "ops/query/selection.h"
#include "ops/query/who.h"
#include "ops/ui/dashboard.h"
#include "ops/ui/report.h"
#include "store/error.h"
#include "store/hex.h"

namespace tacet {
namespace {

using Takes = Option::Takes;

constexpr int kDefaultPort = 4984;
constexpr std::size_t kLeastTokenLength = 16;
constexpr std::size_t kMostTokenFileBytes = 256;

std::string tokenFor(const Invocation& call) {
  const auto path = call.value("--token-file");
  if (!path) return randomHex(16);
  std::string token(trimmed(withoutBom(readGivenFile(*path, kMostTokenFileBytes))));
  if (token.size() < kLeastTokenLength || urlEncoded(token) != token) {
    throw Error(
        "--token-file must hold 16 or more letters, digits, `-`, `_` or `.`, as `openssl rand -hex 16` "
        "prints",
        Error::Kind::Usage);
  }
  return token;
}

/// As a browser sends it.
std::string traceOriginFor(const Invocation& call) {
  if (!call.has("--origin")) return {};
  std::string origin = lowercased(trimmed(*call.value("--origin")));
  if (origin.ends_with('/')) origin.pop_back();
  if (!(origin.starts_with("http://") || origin.starts_with("https://")) ||
      std::ranges::count(origin, '/') != 2) {
    throw Error("--origin must be a scheme, a host and a port, such as http://localhost:3210",
                Error::Kind::Usage);
  }
  return origin;
}

int serveDashboard(const Invocation& call) {
  WebOptions web{.port = kDefaultPort};
  if (const auto address = call.value("--listen")) web.listenOn(*address);
  if (!isLoopbackName(web.host)) {
    throw Error("--listen must be on loopback; from another machine, use a tunnel such as `ssh -L`",
                Error::Kind::Usage);
  }
  const DashboardOptions options{tokenFor(call), traceOriginFor(call), call.has("--accept-hooks"),
                                 contentAccessFor(call)};
  if (options.acceptsHooks) web.maxBodyBytes = kMaxInputBytes;
  for (const SettingProblem& problem : call.settings().problems) printError(problem.message);

  const StopSignal stop;
  Dashboard dashboard(call.settings(), options);
  const WebServer server(web, dashboard.handlers());
  const std::string url = server.url() + "/?token=" + options.token;
  const std::string api = server.url() + dashboard.base();
  if (call.json()) {
    JsonWriter out;
    out.object([&] { out.field("url", url).field("api", api).field("token", options.token); });
    printJson(out.text());
  } else {
    printLine("Open " + url);
    if (!options.traceOrigin.empty()) printLine("The trace server is " + api);
    if (options.acceptsHooks) printLine("Hooks may post to " + api + "/hook");
    printLine("Whoever has that address on this machine can read the store. Ctrl-C stops the server.",
              Tone::Faint);
  }
  std::fflush(stdout);
  stop.wait();
  return 0;
}

int writeReport(const Invocation& call) {
  const Layout layout = existingStore(call);
  const std::string path = *call.value("--output");
  if (path == "-" && call.json())
    throw Error("--json and `-o -` would both use the standard output", Error::Kind::Usage);
  const Filter filter = filterFrom(call);
  OutputFile output(path, layout);
  const Report report = makeReport(call.settings(), filter);
  output.writeLine(report.page.markup());
  output.commit();
  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("output", path)
          .field("sessions", report.sessions)
          .field("ok", report.verdict.ok())
          .field("level", report.verdict.level());
    });
    printJson(out.text());
  } else if (path != "-") {
    printLine("Wrote " + path + ": " + counted(report.sessions, "session") + ", at the level " +
              std::string(nameOf(report.verdict.level())) + ".");
  }
  if (!report.unsearchable.empty()) printError(describeUnsearchable(report.unsearchable));
  if (!report.verdict.ok())
    printError("the store does not verify, and the report says so; `tacet verify` lists the problems");
  return report.verdict.ok() && report.unsearchable.empty() ? 0 : 1;
}

}  // namespace

std::vector<Command> uiCommands() {
  std::vector<Option> reportOptions = filterOptions(FilterScope::Sessions);
  reportOptions.push_back(
      {"-o,--output", Takes::RequiredValue, "Where to write, or - for the standard output", "FILE"});
  reportOptions.push_back(jsonOption());
  return {
      {"ui",
       "Serve a live dashboard on this machine",
       {{"--listen", Takes::Value, "On loopback; by default 127.0.0.1:" + std::to_string(kDefaultPort),
         "HOST:PORT"},
        {"--token-file", Takes::Value, "Use this file's token, not a new one for each start", "FILE"},
        {"--accept-hooks", Takes::Nothing, "Record the events that are posted to /hook"},
        contentOption(),
        {"--origin", Takes::Value, "Let a page from there, such as ccgrapher's canvas, read /runs", "URL"},
        jsonOption()},
       serveDashboard},
      {"report", "Write one printable page for an auditor", std::move(reportOptions), writeReport}};
}

}  // namespace tacet
