#include "ops/export/formats.h"

#include "ops/export/csv.h"
#include "spool/send/protocol.h"
#include "store/json_writer.h"
#include "store/proof/vevb.h"

namespace tacet {

void writeVevb(const Exporter& exporter, const SigningKey& key, const LineSink& write) {
  VevbWriter bundle;
  for (const Exporter::Log& log : exporter.logs()) {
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
  }
  write(bundle.finish(key, exporter.rotations(), Timestamp::now()));
}

void writeCsv(const Exporter& exporter, const LineSink& write) {
  write(csvHeading());
  for (const Exporter::Log& log : exporter.logs()) {
    Identifier actor;
    exporter.forEachSealed(log, [&](const Record& record, std::string_view line) {
      if (const auto* opened = record.as<LogOpened>()) actor = opened->actorId;
      if (const auto* started = record.as<SessionStarted>()) actor = started->actorId;
      write(csvRow(line, actor));
    });
  }
}

}  // namespace tacet
