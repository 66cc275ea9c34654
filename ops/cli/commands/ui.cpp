
#include <cstdio>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/query/filter.h"
#include "ops/text/diagnostics.h"
#include "ops/ui/dashboard.h"
#include "store/hex.h"

namespace tacet {
namespace {

constexpr int kDashboardPort = 4984;
constexpr std::size_t kLeastTokenLength = 16;
constexpr std::size_t kMostTokenFileBytes = 256;

std::string tokenFor(const Invocation& call) {
  const std::string option = call.has("--proxy-secret-file") ? "--proxy-secret-file" : "--token-file";
  const auto path = call.value(option);
  if (!path) return randomHex(16);
  std::string token(trimmed(withoutBom(readGivenFile(*path, kMostTokenFileBytes))));
  if (token.size() < kLeastTokenLength || urlEncoded(token) != token) {
    throw usageError(option +
                     " must hold 16 or more letters, digits, `-`, `_` or `.` in UTF-8, as `openssl rand "
                     "-hex 16` prints");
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

TokenHolder tokenHolderFor(const Invocation& call) {
  if (!call.has("--proxy-secret-file")) {
    if (call.has("--tenant")) throw usageError("--tenant goes with --proxy-secret-file");
    return TokenHolder::Browser;
  }
  for (const std::string option : {"--token-file", "--accept-hooks", "--content", "--origin"}) {
    if (call.has(option)) throw usageError(option + " cannot be used with --proxy-secret-file");
  }
  if (!existingStore(call.settings()).isServers())
    throw usageError("--proxy-secret-file is for a server's folder; set TACET_DIR");
  return TokenHolder::Proxy;
}

void announceBehindProxy(const Invocation& call, const std::string& url) {
  call.answer([&url](JsonWriter& out) { out.field("url", url); },
              {"Give the sign-in proxy " + url + " as its upstream. Ctrl-C stops the server."});
}

int serveDashboard(const Invocation& call) {
  WebOptions web{.port = kDashboardPort};
  if (const auto address = call.value("--listen")) web.listenOn(*address);
  if (!isLoopbackName(web.host)) {
    throw usageError("--listen must be on loopback; from another machine, use a tunnel such as `ssh -L`");
  }
  const TokenHolder holder = tokenHolderFor(call);
  const DashboardOptions options{
      tokenFor(call), traceOriginFor(call), call.has("--accept-hooks"), call.contentAccess(),
      holder,         tenantFrom(call)};
  if (options.acceptsHooks) web.maxBodyBytes = kMaxInputBytes;
  for (const SettingProblem& problem : call.settings().problems) printError(problem.message);

  const StopSignal stop;
  Dashboard dashboard(call.settings(), options);
  const WebServer server(web, dashboard.handlers());
  const std::string url = server.url() + "/?token=" + options.token;
  const std::string api = server.url() + dashboard.base();
  if (holder == TokenHolder::Proxy) {
    announceBehindProxy(call, server.url());
  } else if (call.json()) {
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
           {"--proxy-secret-file", Takes::Value,
            "Serve people whom a sign-in proxy with this secret vouches for", "FILE"},
           {"--tenant", Takes::Value, "Behind a proxy: let only this tenant's people sign in", "ID"},
           jsonOption()},
          serveDashboard};
}

}  // namespace tacet
