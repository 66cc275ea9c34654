#include "ops/custody/export/sealed_sessions.h"

#include "ops/team/replica.h"
#include "ops/team/uncosigned.h"
#include "store/hex.h"

namespace tacet {

SealedSessions sealedOf(const Layout& layout, const std::vector<SessionFile>& sessions) {
  SealedSessions sealed;
  const CosigningAdvice advice(layout);
  const auto leaveOut = [&](const std::vector<SessionFile>& unsealed) {
    for (const SessionFile& session : unsealed) {
      sealed.leftOut.push_back(
          "left out session " + session.id.text() +
          (session.from ? ", which " + advice.forSession(session) : ", which has no seal"));
    }
  };
  std::map<std::string, std::vector<SessionFile>> byStore;
  for (const SessionFile& session : sessions) byStore[storeOf(layout, session).root()].push_back(session);
  for (const auto& [root, own] : byStore) {
    if (own.front().from && !pathExists(Layout(root).checkpoint())) {
      leaveOut(own);
      continue;
    }
    Exporter exporter(Layout(root), own);
    leaveOut(exporter.neverSealed());
    if (!exporter.logs().empty()) sealed.stores.push_back(std::move(exporter));
  }
  return sealed;
}

WrittenExport writeExport(const Layout& layout, std::span<Exporter> stores, const LineSink& write) {
  constexpr std::size_t kIdBytes = 12;
  bool cosigned = std::ranges::all_of(stores, &Exporter::cosigned);
  const bool ofMachines = std::ranges::any_of(
      stores, [](const Exporter& store) { return store.logs().front().file.from.has_value(); });
  const auto witness =
      ofMachines && isReadable(layout.witnessKey()) ? SigningKey::load(layout.witnessKey()) : std::nullopt;
  if (witness) {
    Manifest manifest{Identifier::of(randomHex(kIdBytes)), Timestamp::now(), witness->verifier()};
    for (Exporter& store : stores) manifest.parts.push_back(store.joinExport(manifest));
    cosigned = std::ranges::all_of(manifest.parts,
                                   [](const ManifestPart& part) { return part.cosignedAt.has_value(); });
    for (const std::string& line : manifest.signedBy(*witness)) write(line);
  }
  for (const Exporter& store : stores) store.writeBundle(write);
  return {cosigned, ofMachines && !witness};
}

}  // namespace tacet
