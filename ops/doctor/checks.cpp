#include "ops/doctor/checks.h"

#include "store/file.h"

namespace tacet {
namespace {

bool onlyServes(const Layout& layout) {
  return (isReadable(layout.witnessKey()) || isReadable(layout.machines())) && layout.listSessions().empty();
}

}  // namespace

Findings examine(const Settings& settings, std::span<const Registration* const> clients) {
  Findings findings;
  const auto attempt = [&findings](const char* check, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      findings.push_back({check, Health::Problem, error.what(), "Mend that, and run `tacet doctor` again."});
    }
  };
  const bool records = settings.dir.empty() || !onlyServes(Layout(settings.dir));
  if (records) {
    std::vector<ClientHealth> judged;
    attempt("registration", [&] {
      for (const Registration* client : clients) {
        // Without HOME, only a client that has a variable of its own can have a folder.
        if (client == clients.front() || !clientOf(client->runtime).folder().empty())
          std::ranges::move(judgeClient(*client, settings), std::back_inserter(judged));
      }
      reportClients(judged, findings);
    });
    attempt("transcripts", [&] { checkTranscripts(settings, judged, findings); });
  } else {
    findings.push_back(
        {"registration", Health::Ok, "a server needs no hook; `tacet fleet --check` checks its machines"});
  }
  checkSettings(settings, findings);
  attempt("permissions", [&] { checkPermissions(Layout(settings.dir), findings); });
  attempt("disk", [&] { checkRoom(Layout(settings.dir), findings); });
  attempt("keys", [&] { checkKeys(settings, findings); });
  attempt("clock", [&] { checkClock(Layout(settings.dir), findings); });
  if (records) attempt("last capture", [&] { checkCapture(Layout(settings.dir), findings); });
  attempt("delivery", [&] { checkDelivery(settings, findings); });
  attempt("server", [&] { checkServer(settings, findings); });
  attempt("seals", [&] { checkSeals(Layout(settings.dir), findings); });
  return findings;
}

}  // namespace tacet
