#include "ops/custody/export/sealed_sessions.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "ops/custody/export/period_account.h"
#include "ops/query/selection.h"
#include "ops/team/replica.h"
#include "ops/team/uncosigned.h"
#include "store/error.h"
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

std::optional<Identifier> machineIdIn(const std::optional<Provenance>& from) {
  return from ? std::optional(from->machine) : std::nullopt;
}

/// A doubt is in an answer if it may be that person's or tenant's. It is named only if it must be.
bool isSurelyWithin(const Doubt& doubt, const Filter& filter) {
  if (filter.tenant && (!doubt.from || doubt.from->tenant != filter.tenant)) return false;
  return !filter.actors ||
         (!doubt.scope.actors.empty() && std::ranges::includes(*filter.actors, doubt.scope.actors));
}

std::vector<ManifestLack> lacksOf(const SealedSessions& sealed, const MissingEvidence& missing,
                                  const std::optional<Filter>& chosenBy) {
  using Name = std::optional<Identifier>;
  std::map<std::tuple<bool, Identifier, Name, Name>, ManifestLack> distinct;
  const auto add = [&distinct](std::string_view word, bool closed, Count records, const Name& session,
                               const Name& machine) {
    const Identifier cause = Identifier::of(word);
    const ManifestLack first{cause, closed, 0, 0, session, machine};
    ManifestLack& lack = distinct.try_emplace({closed, cause, machine, session}, first).first->second;
    ++lack.doubts;
    lack.records += records;
  };
  std::set<std::pair<Name, Name>> exported;
  for (const Exporter& store : sealed.stores) {
    for (const Exporter::Log& log : store.logs()) {
      exported.emplace(log.file.id, machineIdIn(log.file.from));
      if (log.unsealed > 0) add("unsealed", false, log.unsealed, log.file.id, machineIdIn(log.file.from));
    }
  }
  for (const auto& [omission, records] : sealed.omissions)
    add("left_out", false, records, omission.sessionId, omission.machineId);
  for (const Doubt& doubt : missing.doubts) {
    // There may be years of pruned sessions, and the manifest's erasures name them.
    const bool named =
        exported.contains({doubt.session, machineIdIn(doubt.from)}) ||
        (doubt.cause != MissingCause::Pruned && (!chosenBy || isSurelyWithin(doubt, *chosenBy)));
    add(nameOf(doubt.cause), doubt.closed.has_value(), doubt.records, named ? doubt.session : Name(),
        named ? machineIdIn(doubt.from) : Name());
  }
  std::vector<ManifestLack> lacks;
  lacks.reserve(distinct.size());
  for (const auto& [key, lack] : distinct) lacks.push_back(lack);
  return lacks;
}

}  // namespace

bool SealedSessions::leavesRecordsBefore(Timestamp until) const {
  bool leaves = false;
  for (const Exporter& store : stores) {
    for (const Exporter::Log& log : store.logs()) {
      const auto file = log.unsealed > 0 ? File::openToRead(log.file.path) : std::nullopt;
      if (!file) continue;
      forEachRecord(LineReader(*file), [&](const Record& record, std::string_view /*line*/) {
        leaves = leaves || (record.seq > log.sealed && std::min(record.at, record.occurredAt()) < until);
      });
    }
  }
  return leaves;
}

SealedSessions sealedOf(const Layout& layout, const std::vector<SessionFile>& sessions) {
  SealedSessions sealed;
  if (sessions.empty()) sealed.stores.emplace_back(layout, sessions);
  const CosigningAdvice advice(layout);
  const auto omit = [&sealed](const SessionFile& session, std::string_view cause) {
    const auto facts = factsOf(session);
    sealed.omissions.emplace_back(
        ManifestOmission{session.id, machineIdIn(session.from), Identifier::of(cause)},
        facts ? facts->records : 0);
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
  const bool manifestAlone = stores.front().logs().empty();
  const bool ofMachines =
      manifestAlone ? layout.isServers() : std::ranges::any_of(stores, [](const Exporter& store) {
        return store.logs().front().file.from.has_value();
      });
  const bool wanted = ofMachines || chosenBy;
  const std::string keyPath = ofMachines ? layout.witnessKey() : layout.signingKey();
  const auto key = wanted && isReadable(keyPath) ? SigningKey::load(keyPath) : std::nullopt;
  if (key && (ofMachines || key->verifier() == stores.front().signer())) {
    Manifest manifest{Identifier::of(randomHex(kIdBytes)), Timestamp::now(), key->verifier()};
    manifest.missing = lacksOf(sealed, missing, chosenBy);
    for (const auto& [omission, records] : sealed.omissions) manifest.leftOut.push_back(omission);
    manifest.scope = ManifestScope{.named = true};
    for (Exporter& store : stores) store.joinExport(manifest);
    if (chosenBy) stateScope(manifest, settings, *chosenBy);
    if (ofMachines) {
      written.cosigned = std::ranges::all_of(
          manifest.parts, [](const ManifestPart& part) { return part.cosignedAt.has_value(); });
    }
    for (const std::string& line : manifest.signedBy(*key)) write(line);
  } else if (manifestAlone) {
    throw Error("no session is left to export, and a manifest cannot be signed: " + keyPath +
                " is missing or damaged");
  } else if (wanted) {
    written.lackedKey = keyPath;
  }
  for (const Exporter& store : stores) store.writeBundle(write);
  return written;
}

}  // namespace tacet
