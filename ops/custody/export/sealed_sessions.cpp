#include "ops/custody/export/sealed_sessions.h"

#include "ops/custody/export/period_account.h"
#include "ops/query/selection.h"
#include "ops/team/replica.h"
#include "ops/team/uncosigned.h"
#include "store/hex.h"
#include "store/proof/chain_check.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

/// As when its machine's folder was put back.
bool cameBackAfterErasure(const Layout& server, const LedgerAudit& ledger, const SessionFile& session) {
  const auto file = session.from ? File::openToRead(session.path) : std::nullopt;
  const auto log = file ? logIdOf(LineReader(*file)) : std::nullopt;
  return log && ledger.covered(*log).erased && erasureWasHere(server, {storeOf(server, session)}, *log);
}

std::vector<ManifestLack> lacksOf(const SealedSessions& sealed, const MissingEvidence& missing) {
  std::map<std::pair<bool, std::string_view>, ManifestLack> byCause;
  const auto add = [&byCause](std::string_view cause, bool closed, Count doubts, Count records) {
    ManifestLack& lack =
        byCause.try_emplace({closed, cause}, ManifestLack{Identifier::of(cause), closed}).first->second;
    lack.doubts += doubts;
    lack.records += records;
  };
  for (const Doubt& doubt : missing.doubts)
    add(nameOf(doubt.cause), doubt.closed.has_value(), 1, doubt.records);
  if (!sealed.leftOut.empty()) add("left_out", false, std::ssize(sealed.leftOut), sealed.recordsLeftOut);
  for (const Exporter& store : sealed.stores) {
    for (const Exporter::Log& log : store.logs()) {
      if (log.unsealed > 0) add("unsealed", false, 1, log.unsealed);
    }
  }
  std::vector<ManifestLack> lacks;
  lacks.reserve(byCause.size());
  for (const auto& [cause, lack] : byCause) lacks.push_back(lack);
  return lacks;
}

}  // namespace

SealedSessions sealedOf(const Layout& layout, const std::vector<SessionFile>& sessions) {
  SealedSessions sealed;
  const CosigningAdvice advice(layout);
  const auto omit = [&sealed](const SessionFile& session, std::string_view cause) {
    if (const auto facts = factsOf(session)) sealed.recordsLeftOut += facts->records;
    sealed.omissions.push_back({session.id,
                                session.from ? std::optional(session.from->machine) : std::nullopt,
                                Identifier::of(cause)});
  };
  const auto leaveOut = [&](const std::vector<SessionFile>& unsealed) {
    for (const SessionFile& session : unsealed) {
      omit(session, session.from ? "not_cosigned" : "not_sealed");
      sealed.leftOut.push_back(
          "left out session " + session.id.text() +
          (session.from ? ", which " + advice.forSession(session) : ", which has no seal"));
    }
  };
  std::map<std::string, std::vector<SessionFile>> byStore;
  const LedgerAudit ledger = layout.isServers() ? auditLedger(layout) : LedgerAudit();
  for (const SessionFile& session : sessions) {
    if (cameBackAfterErasure(layout, ledger, session)) {
      omit(session, nameOf(Fault::ErasedButPresent));
      sealed.leftOut.push_back("left out session " + session.id.text() + ": " +
                               std::string(explain(Fault::ErasedButPresent)));
    } else {
      byStore[storeOf(layout, session).root()].push_back(session);
    }
  }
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

WrittenExport writeExport(const Settings& settings, const std::optional<Filter>& chosenBy,
                          SealedSessions& sealed, const MissingEvidence& missing, const LineSink& write) {
  constexpr std::size_t kIdBytes = 12;
  const Layout layout(settings.dir);
  std::vector<Exporter>& stores = sealed.stores;
  WrittenExport written{std::ranges::all_of(stores, &Exporter::cosigned)};
  const bool ofMachines = std::ranges::any_of(
      stores, [](const Exporter& store) { return store.logs().front().file.from.has_value(); });
  const bool wanted = ofMachines || chosenBy;
  const std::string keyPath = ofMachines ? layout.witnessKey() : layout.signingKey();
  const auto key = wanted && isReadable(keyPath) ? SigningKey::load(keyPath) : std::nullopt;
  if (key && (ofMachines || key->verifier() == stores.front().signer())) {
    Manifest manifest{Identifier::of(randomHex(kIdBytes)), Timestamp::now(), key->verifier()};
    manifest.missing = lacksOf(sealed, missing);
    manifest.leftOut = sealed.omissions;
    manifest.scope = ManifestScope{.named = true};
    if (chosenBy) stateScope(manifest, settings, *chosenBy);
    for (Exporter& store : stores) store.joinExport(manifest);
    if (ofMachines) {
      written.cosigned = std::ranges::all_of(
          manifest.parts, [](const ManifestPart& part) { return part.cosignedAt.has_value(); });
    }
    for (const std::string& line : manifest.signedBy(*key)) write(line);
  } else if (wanted) {
    written.lackedKey = keyPath;
  }
  for (const Exporter& store : stores) store.writeBundle(write);
  return written;
}

}  // namespace tacet
