#include "ops/server/veritio_ingest.h"

#include "ops/server/ingest_body.h"
#include "ops/veritio/hosted_repeats.h"
#include "ops/veritio/intake.h"
#include "store/proof/notary.h"

namespace tacet {
namespace {

constexpr std::string_view kKnownSchema = "2026-06-10";

}  // namespace

std::optional<WebReply> hostEvents(const Settings& server, const Machine& machine, std::string body,
                                   ReplicaWriter::Stored& stored) {
  const auto document = JsonDocument::tryParse(std::move(body));
  if (!document) return WebReply::refusal(400, "malformed", "the body is nested too deeply");
  VeritioBatch batch;
  for (const Json event : (*document)["events"].items()) {
    if (event["schemaVersion"].text() > kKnownSchema) return upgradeRequired();
    batch.addEvent(event);
  }
  for (const Json edge : (*document)["edges"].items()) batch.addEdge(edge);
  if (batch.unsupported > 0) {
    return WebReply::refusal(422, "unsupported_event",
                             "an event is neither tacet's nor one that Veritio's hook writes");
  }

  const Store store(hostedSettings(server, machine));
  Notary notary(store);
  ErasureTimes erasures(store.layout());
  const HostedRepeats repeats(store, (*document)["events"], erasures);
  if (const auto session = repeats.conflict()) {
    stored.refusal = {IncidentKind::Conflict, *session};
    return std::nullopt;
  }
  takeInVeritio(store, batch, erasures);
  repeats.remember();
  for (const auto& [name, events] : batch.events) {
    const Identifier session = store.linkKey().identifier(name);
    if (pathExists(store.layout().sessionLog(session))) notary.seal(session);
  }
  notary.sign();
  for (LogSlice& slice : store.takeAppended()) {
    slice.from = machine.provenance();
    stored.added.push_back(std::move(slice));
  }
  return std::nullopt;
}

}  // namespace tacet
