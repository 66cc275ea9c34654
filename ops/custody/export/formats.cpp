#include "ops/custody/export/formats.h"

#include <set>

#include "ops/custody/export/csv.h"
#include "ops/veritio/projection.h"
#include "store/error.h"
#include "store/proof/vevb.h"
#include "store/session.h"

namespace tacet {
namespace {

void forEachLog(std::span<const Exporter> stores,
                const std::function<void(const Exporter&, const Exporter::Log&)>& visit) {
  for (const Exporter& exporter : stores) {
    for (const Exporter::Log& log : exporter.logs()) visit(exporter, log);
  }
}

/// On a server, the ingest key says whose a record is, whatever the record claims.
Record attributed(Record record, const std::optional<Provenance>& from) {
  if (!from) return record;
  record.tenant = from->tenant;
  if (!from->actor) return record;
  if (auto* opened = std::get_if<LogOpened>(&record.body)) opened->actorId = *from->actor;
  if (auto* started = std::get_if<SessionStarted>(&record.body)) started->actorId = *from->actor;
  return record;
}

}  // namespace

void writeVevb(std::span<const Exporter> stores, const VevbSigner& signer,
               const std::function<void(std::string_view piece)>& write) {
  std::set<Identifier> tenants;
  const auto project = [&](VeritioPart part, const std::function<void(Json)>& add) {
    forEachLog(stores, [&](const Exporter& exporter, const Exporter::Log& log) {
      VevbProjection projection(part, add);
      exporter.forEachSealed(log, [&](const Record& claimed, std::string_view line) {
        const Record record = attributed(claimed, log.file.from);
        if (record.seq == 1) tenants.insert(record.tenant);
        if (tenants.size() > 1)
          throw Error(
              "a vevb-1 bundle names one tenant, and these sessions have several; choose with --tenant");
        projection.add(record, line);
      });
    });
  };
  // Each pass is held against the seals, so both read the same records.
  streamVevb(std::bind_front(project, VeritioPart::Events), std::bind_front(project, VeritioPart::Edges),
             signer.key, signer.rotations, Timestamp::now(), write);
  write("\n");
}

void writeCsv(std::span<const Exporter> stores, const LineSink& write, const People* people) {
  const auto writeRow = [&](std::string row, const RosterRow* person) {
    const RosterRow nobody;
    const RosterRow& who = person != nullptr ? *person : nobody;
    if (people != nullptr)
      row.insert(row.size() - 1,
                 "," + csvTextCell(who.name) + "," + csvTextCell(who.email) + "," + csvTextCell(who.team));
    write(row);
  };
  const RosterRow headings{"email", "name", "team"};
  writeRow(csvHeading(), &headings);
  forEachLog(stores, [&](const Exporter& exporter, const Exporter::Log& log) {
    const auto& from = log.file.from;
    Identifier actor = from ? from->actor.value_or(Identifier()) : Identifier();
    SessionFold fold(log.file.id);
    exporter.forEachSealed(log, [&](const Record& claimed, std::string_view line) {
      const Record record = attributed(claimed, from);
      fold.add(record);
      if (const auto* opened = record.as<LogOpened>()) actor = opened->actorId;
      if (const auto* started = record.as<SessionStarted>()) actor = started->actorId;
      writeRow(csvRow(line, actor, from, fold.callSeqOf(record.seq)),
               people != nullptr ? people->find(actor, tenantOf(from)) : nullptr);
    });
  });
}

VevbSigner vevbSigner(const Layout& layout, const Exporter& exporter) {
  const auto key = SigningKey::load(layout.signingKey());
  if (key && exporter.logs().front().file.from) return {*key, Exporter(layout, {}).rotations()};
  if (key && key->verifier() == exporter.signer()) return {*key, exporter.rotations()};
  throw Error("a vevb-1 bundle needs the signing key, which is not here; tacet's own format needs none");
}

}  // namespace tacet
