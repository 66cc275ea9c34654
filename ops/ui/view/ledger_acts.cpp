#include "ops/ui/view/ledger_acts.h"

#include "ops/query/record_text.h"
#include "ops/ui/view/parts.h"
#include "store/log.h"
#include "store/machine.h"
#include "store/proof/verdict.h"

namespace tacet {
namespace {

using enum LedgerAct::Topic;
using MaybeAct = std::optional<LedgerAct>;

Html idOf(const Identifier& id) {
  return code(abbreviated(id.text()));
}

MaybeAct actOf(const auto& /*body*/) {
  return std::nullopt;
}

MaybeAct actOf(const Gap& gap) {
  return LedgerAct{Recording, "Gap in no known session, " + describeGap(gap)};
}

MaybeAct actOf(const HooksChanged& body) {
  return LedgerAct{Recording,
                   {"Hooks {} for {}", {body.registered ? "installed" : "removed", nameOf(body.runtime)}},
                   body.actorId};
}

MaybeAct actOf(const AuditCompleted& body) {
  if (body.neverRecorded + body.repaired + body.unverifiable == 0) return std::nullopt;
  return LedgerAct{
      Recording,
      {"An audit of the transcripts found sessions: {} never recorded, {} repaired, {} unverifiable",
       {body.neverRecorded, body.repaired, body.unverifiable}}};
}

MaybeAct actOf(const SessionErased& body) {
  const char* verb = body.cause == ErasureCause::Retention ? "Pruned" : "Erased";
  return LedgerAct{Erasure, {"{} session {}", {verb, idOf(body.sessionId)}}, body.actorId, body.reason};
}

MaybeAct actOf(const HoldPlaced& body) {
  const Html covered = body.sessionId   ? Html("session {}", {idOf(*body.sessionId)})
                       : body.subjectId ? Html("the sessions of {}", {shown(*body.subjectId)})
                                        : Html("the whole store");
  return LedgerAct{
      Erasure, {"Hold {} placed on {}", {idOf(body.holdId), covered}}, body.actorId, body.reason};
}

MaybeAct actOf(const HoldReleased& body) {
  return LedgerAct{Erasure, {"Hold {} released", {idOf(body.holdId)}}, body.actorId, body.reason};
}

MaybeAct actOf(const SpoolOperated& body) {
  return LedgerAct{Delivery,
                   {"Delivery to {}: {} {}",
                    {shown(body.target), nameOf(body.act), body.entryId ? idOf(*body.entryId) : Html()}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const ServerOperated& body) {
  std::string act(nameOf(body.act));
  std::ranges::replace(act, '_', ' ');
  const auto& subject = body.machineId ? body.machineId : body.keyId;
  return LedgerAct{Delivery,
                   {"Tenant {}: {} {}", {shown(body.tenantId), act, subject ? idOf(*subject) : Html()}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const SignerAdopted& body) {
  return LedgerAct{
      Signing,
      body.reason ? "Signer reset: no earlier key vouches for the new one" : "First signing key made",
      body.actorId, body.reason};
}

MaybeAct actOf(const SignerRotated& body) {
  return LedgerAct{Signing, "Signing key rotated", body.actorId};
}

MaybeAct actOf(const SealRefused& body) {
  return LedgerAct{
      Signing,
      {"Seal refused: {} {}", {explain(body.cause), body.sessionId ? idOf(*body.sessionId) : Html()}}};
}

/// A state of affairs that one act begins and another ends.
struct Standing {
  std::string subject;
  bool begins = false;
};

std::optional<Standing> standingOf(const Record& record) {
  if (const auto* hooks = record.as<HooksChanged>())
    return Standing{std::string(nameOf(hooks->runtime)), !hooks->registered};
  if (const auto* placed = record.as<HoldPlaced>()) return Standing{placed->holdId.text(), true};
  if (const auto* released = record.as<HoldReleased>()) return Standing{released->holdId.text(), false};
  return std::nullopt;
}

void readLedger(const Layout& layout, const Machine* machine, const Filter& filter, LedgerHistory& history) {
  const auto file = File::openToRead(layout.ledger());
  if (!file) return;
  std::map<std::string, LedgerAct> earlier;
  forEachRecord(LineReader(*file), [&](const Record& record, std::string_view /*line*/) {
    if (record.as<AuditCompleted>() != nullptr) history.lastAudit = std::max(history.lastAudit, {record.at});
    const auto standing = record.at < filter.since ? standingOf(record) : std::nullopt;
    if ((record.at < filter.since && !standing) || (filter.until && record.at >= filter.until)) return;
    if (record.as<Gap>() != nullptr) ++history.gaps;
    MaybeAct act = std::visit([](const auto& body) { return actOf(body); }, record.body);
    if (!act) return;
    act->at = record.at;
    if (machine != nullptr) {
      act->machine = machine->id;
      if (act->actor && machine->actor) act->actor = machine->actor;
      // Only the server's own ledger can order an erasure there.
      if (act->topic == Erasure) act->what += ", on that machine alone";
    }
    if (!standing) return history.acts.push_back(std::move(*act));
    earlier.erase(standing->subject);
    if (standing->begins) earlier.emplace(standing->subject, std::move(*act));
  });
  for (auto& [subject, act] : earlier) {
    act.what += faint(" (before the period, and still so at its start)");
    history.acts.push_back(std::move(act));
  }
}

}  // namespace

LedgerHistory LedgerHistory::read(const Layout& layout, const Filter& filter) {
  LedgerHistory history;
  readLedger(layout, nullptr, filter, history);
  for (const Machine& machine : listMachines(layout)) readLedger(machine.layout, &machine, filter, history);
  std::ranges::stable_sort(history.acts, {}, &LedgerAct::at);
  return history;
}

std::vector<LedgerAct> LedgerHistory::on(LedgerAct::Topic topic) const {
  std::vector<LedgerAct> chosen;
  std::ranges::copy_if(acts, std::back_inserter(chosen),
                       [topic](const LedgerAct& act) { return act.topic == topic; });
  return chosen;
}

}  // namespace tacet
