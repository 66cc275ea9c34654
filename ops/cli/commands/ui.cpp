
#include <cstdio>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/text/diagnostics.h"
#include "ops/ui/dashboard.h"
#include "store/hex.h"

namespace tacet {
namespace {

constexpr int kDashboardPort = 4984;
constexpr std::size_t kLeastTokenLength = 16;
constexpr std::size_t kMostTokenFileBytes = 256;

std::string tokenFor(const Invocation& call) {
  const auto path = call.value("--token-file");
  if (!path) return randomHex(16);
  std::string token(trimmed(withoutBom(readGivenFile(*path, kMostTokenFileBytes))));
  if (token.size() < kLeastTokenLength || urlEncoded(token) != token) {
    throw usageError(
        "--token-file must hold 16 or more letters, digits, `-`, `_` or `.`, as `openssl rand -hex 16` "
        "prints");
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
    throw usageError("--origin must be a scheme, a host and a port, such as http://localhost:3210");
  }
  return origin;
}

int serveDashboard(const Invocation& call) {
  WebOptions web{.port = kDashboardPort};
  if (const auto address = call.value("--listen")) web.listenOn(*address);
  if (!isLoopbackName(web.host)) {
    throw usageError("--listen must be on loopback; from another machine, use a tunnel such as `ssh -L`");
  }
  const DashboardOptions options{tokenFor(call), traceOriginFor(call), call.has("--accept-hooks"),
                                 call.contentAccess()};
  if (options.acceptsHooks) web.maxBodyBytes = kMaxInputBytes;
  for (const SettingProblem& problem : call.settings().problems) printError(problem.message);

  const StopSignal stop;
  Dashboard dashboard(call.settings(), options);
  const WebServer server(web, dashboard.handlers());
  const std::string url = server.url() + "/?token=" + options.token;
  const std::string api = server.url() + dashboard.base();
  if (call.json()) {
    printJsonObject(
        [&](JsonWriter& out) { out.field("url", url).field("api", api).field("token", options.token); });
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

}  // namespace

Command uiCommand() {
  return {"ui",
          "Serve a live dashboard on this machine",
          {{"--listen", Takes::Value, "On loopback; by default 127.0.0.1:" + std::to_string(kDashboardPort),
            "HOST:PORT"},
           {"--token-file", Takes::Value, "Use this file's token, not a new one for each start", "FILE"},
           {"--accept-hooks", Takes::Nothing, "Record the events that are posted to /hook"},
           contentOption(),
           {"--origin", Takes::Value, "Let a page from there, such as ccgrapher's canvas, read /runs", "URL"},
           jsonOption()},
          serveDashboard};
}

}  // namespace tacet
