#include <cstdio>
#include <cstdlib>

#include "config/endpoint.h"
#include "hook/policy.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/server/routes.h"
#include "ops/team/server_pin.h"
#include "ops/team/witness.h"
#include "ops/text/diagnostics.h"
#include "store/error.h"

namespace tacet {
namespace {

constexpr int kServerPort = 4983;
constexpr Count kDefaultRate = 1000;
constexpr std::int64_t kMaxPemBytes = 1 << 20;

std::string pemFile(const Invocation& call, std::string_view option) {
  const auto path = call.value(option);
  if (!path) return {};
  const auto file = File::openToRead(*path);
  if (!file || file->size() == 0 || file->size() > kMaxPemBytes)
    throw usageError(std::string(option) + " must name a PEM file of at most 1 MiB");
  return file->read(0, file->size());
}

WebOptions webOptions(const Invocation& call) {
  if (call.has("--tls-cert") != call.has("--tls-key")) throw usageError("give both --tls-cert and --tls-key");
  if (call.has("--tls") && call.has("--tls-cert")) throw usageError("give --tls or --tls-cert, not both");
  WebOptions options{.port = kServerPort,
                     .certificate = pemFile(call, "--tls-cert"),
                     .privateKey = pemFile(call, "--tls-key")};
  if (const auto address = call.value("--listen")) options.listenOn(*address);
  if (const auto bytes = call.number("--max-body-bytes", 1024, 64 << 20)) options.maxBodyBytes = *bytes;
  if (const auto ms = call.number("--request-timeout-ms", 100, 600'000))
    options.requestTime = std::chrono::milliseconds(*ms);
  return options;
}

void notePin(const Layout& layout, const std::string& chain) {
  const auto before = serverPin(layout);
  notePresentedCertificate(layout, chain);
  if (before && before != serverPin(layout) &&
      !ServerState(layout, ServerState::Reading::Cached).facts().invitations.empty())
    printError(
        "the certificate's key has changed, so a machine that pinned the old one needs a new invitation");
}

void reloadCertificate(const Invocation& call, WebServer& server) {
  if (!call.has("--tls-cert")) return printError("there is no certificate to reload");
  std::string chain;
  try {
    chain = pemFile(call, "--tls-cert");
    server.replaceCertificate(chain, pemFile(call, "--tls-key"));
  } catch (const Error& error) {
    return printError(std::string("kept the old certificate: ") + error.what());
  }
  std::vector<std::string> problems;
  attempted(problems, [&] { notePin(call.layout(), chain); });
  std::ranges::for_each(problems, printError);
  printError("reloaded the certificate");
}

void requireSound(const Settings& settings) {
  if (!settings.problems.empty()) throw usageError(settings.problems.front().message);
  loadPolicy(settings);
}

int serve(const Invocation& call) {
  WebOptions options = webOptions(call);
  const Count rate = call.number("--max-rate", 1, 1'000'000).value_or(kDefaultRate);
  requireSound(call.settings());
  SigningKey witness = witnessKeyOf(call.store());
  const std::string vkey = witness.verifier().text();
  const File only = File::openToAppend(call.layout().root() + "/server/lock");
  if (!only.tryLock(std::chrono::seconds(1)))
    throw Error("another server is using " + call.layout().root(), Error::Failure::Io);
  // The webhook's settings count only in a folder that has that lock file.
  const Settings settings = loadSettings();
  requireSound(settings);

  if (call.has("--tls")) {
    OwnCertificate own = ownCertificateOf(call.layout());
    options.certificate = std::move(own.certificate);
    options.privateKey = std::move(own.privateKey);
  }

  const StopSignal stop(OnHangUp::Reload);
  ServerRoutes routes(settings, std::move(witness), rate, allLookups());
  WebServer server(options, {[&](const WebRequest& request) { return routes.screen(request); },
                             [&](WebRequest& request) { return routes.answer(request); },
                             [&](const WebReply& reply) { routes.count(reply); }});
  notePin(call.layout(), options.certificate);
  call.answer(
      [&](JsonWriter& out) {
        out.field("url", server.url()).field("witness", vkey).field("pin", serverPin(call.layout()));
      },
      {"Listening on " + server.url() + ", storing in " + call.layout().root(),
       "  TACET_INGEST_URL=" + server.url() + "/api/ingest", "  TACET_WITNESS_VKEY=" + vkey});
  if (const auto endpoint = inspectUrl(server.url()); endpoint && !endpoint->encrypted && !endpoint->loopback)
    printError(
        "keys cross the network in the clear; give --tls, or --tls-cert and --tls-key, or put a TLS proxy in "
        "front");
  std::fflush(stdout);
  while (stop.wait() == StopSignal::Asked::Reload) reloadCertificate(call, server);
  return 0;
}

}  // namespace

Command serveCommand() {
  std::vector<Command> commands = serveInviteCommands();
  std::ranges::move(serveKeyCommands(), std::back_inserter(commands));
  commands.push_back(serveRosterCommand());
  std::ranges::move(serveBackupCommands(), std::back_inserter(commands));
  return {"serve",
          "Take in a team's evidence, and witness it",
          {{"--listen", Takes::Value, "By default 127.0.0.1:" + std::to_string(kServerPort), "HOST:PORT"},
           {"--tls", Takes::Nothing, "Speak TLS, with a certificate of its own that invitations pin"},
           {"--tls-cert", Takes::Value, "Speak TLS, with this certificate chain; SIGHUP reloads it", "FILE"},
           {"--tls-key", Takes::Value, "Its private key", "FILE"},
           {"--max-body-bytes", Takes::Value, "For one request; 4 MiB by default", "N"},
           {"--max-rate", Takes::Value, "Requests a second for each key; 1000 by default", "N"},
           {"--request-timeout-ms", Takes::Value, "For a machine to send one request; 30000 by default", "N"},
           jsonOption()},
          serve,
          std::move(commands)};
}

}  // namespace tacet
