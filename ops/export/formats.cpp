#include "ops/export/formats.h"

#include "ops/export/csv.h"
#include "spool/send/protocol.h"
#include "store/json_writer.h"
#include "store/proof/vevb.h"

namespace tacet {
namespace {

void forEachLog(std::span<const Exporter> stores,
                const std::function<void(const Exporter&, const Exporter::Log&)>& visit) {
  for (const Exporter& exporter : stores) {
    for (const Exporter::Log& log : exporter.logs()) visit(exporter, log);
  }
}

}  // namespace

void writeVevb(std::span<const Exporter> stores, const VevbSigner& signer, const LineSink& write) {
  VevbWriter bundle;
  forEachLog(stores, [&](const Exporter& exporter, const Exporter::Log& log) {
    std::optional<LogOpened> header;
    exporter.forEachSealed(log, [&](const Record& record, std::string_view line) {
      if (const auto* opened = record.as<LogOpened>()) header = *opened;
      JsonWriter event;
      JsonWriter edges;
      edges.array([&] { projectRecord({record, line, header ? &*header : nullptr}, event, edges); });
      bundle.addEvent(JsonDocument(event.take()).root());
      const JsonDocument list(edges.take());
      for (const Json edge : list.root().items()) bundle.addEdge(edge);
    });
  });
  write(bundle.finish(signer.key, signer.rotations, Timestamp::now()));
}

void writeCsv(std::span<const Exporter> stores, const LineSink& write) {
  write(csvHeading());
  forEachLog(stores, [&](const Exporter& exporter, const Exporter::Log& log) {
    Identifier actor;
    exporter.forEachSealed(log, [&](const Record& record, std::string_view line) {
      if (const auto* opened = record.as<LogOpened>()) actor = opened->actorId;
      if (const auto* started = record.as<SessionStarted>()) actor = started->actorId;
      write(csvRow(line, log.file.from ? log.file.from->actor.value_or(actor) : actor));
    });
  });
}

}  // namespace tacet
