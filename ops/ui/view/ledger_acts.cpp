#include "ops/ui/view/ledger_acts.h"

#include "ops/query/record_text.h"
#include "ops/ui/view/parts.h"
#include "ops/ui/view/sections.h"
#include "store/proof/verdict.h"

namespace tacet {
namespace {

using MaybeAct = std::optional<LedgerAct>;

Html idOf(const Identifier& id) {
  return code(abbreviated(id.text()));
}

MaybeAct actOf(const auto& /*body*/) {
  return std::nullopt;
}

MaybeAct actOf(const Gap& gap) {
  return LedgerAct{LedgerTopic::Capture, "Gap in no known session, " + describeGap(gap)};
}

MaybeAct actOf(const HooksChanged& body) {
  return LedgerAct{LedgerTopic::Capture,
                   {"Hooks {} for {}", {body.registered ? "installed" : "removed", nameOf(body.runtime)}},
                   body.actorId};
}

MaybeAct actOf(const AuditCompleted& body) {
  if (body.neverRecorded + body.repaired + body.unverifiable == 0) return std::nullopt;
  return LedgerAct{
      LedgerTopic::Capture,
      {"An audit of the transcripts found sessions: {} never recorded, {} repaired, {} unverifiable",
       {body.neverRecorded, body.repaired, body.unverifiable}}};
}

MaybeAct actOf(const SessionErased& body) {
  const char* verb = body.cause == ErasureCause::Retention ? "Pruned" : "Erased";
  return LedgerAct{
      LedgerTopic::Erasures, {"{} session {}", {verb, idOf(body.sessionId)}}, body.actorId, body.reason};
}

MaybeAct actOf(const ErasureOrdered& body) {
  return LedgerAct{LedgerTopic::Erasures,
                   {"Ordered machine {} to erase session {}", {idOf(body.machineId), idOf(body.sessionId)}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const ErasureDeferred& body) {
  return LedgerAct{
      LedgerTopic::Erasures,
      {"The ordered erasure of session {} waits for hold {}", {idOf(body.sessionId), idOf(body.holdId)}}};
}

/// Only the machine's word: the server's own ledger shows what it ordered.
bool claimsAnOrder(const Record& record) {
  const auto* erased = record.as<SessionErased>();
  const auto* placed = record.as<HoldPlaced>();
  const auto* released = record.as<HoldReleased>();
  return (erased != nullptr && erased->cause == ErasureCause::Order) ||
         (placed != nullptr && placed->serverId) || (released != nullptr && released->serverId);
}

MaybeAct actOf(const HoldPlaced& body) {
  const Html covered = body.sessionId   ? Html("session {}", {idOf(*body.sessionId)})
                       : body.subjectId ? Html("the sessions of {}", {shown(*body.subjectId)})
                                        : Html("the whole store");
  return LedgerAct{LedgerTopic::Erasures,
                   {"Hold {} placed on {}", {idOf(body.holdId), covered}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const HoldReleased& body) {
  return LedgerAct{
      LedgerTopic::Erasures, {"Hold {} released", {idOf(body.holdId)}}, body.actorId, body.reason};
}

MaybeAct actOf(const DoubtClosed& body) {
  const Html about = body.sessionId ? Html(", about session {}", {idOf(*body.sessionId)}) : Html();
  return LedgerAct{LedgerTopic::Capture,
                   {"Doubt {} closed{}: answers go on without that evidence", {idOf(body.doubtId), about}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const FindingReviewed& body) {
  return LedgerAct{LedgerTopic::Reviews,
                   {"Finding {} reviewed: {} (rule {}), {} in session {}, under {}",
                    {idOf(body.findingId), shown(body.subject), shown(body.rule), amount(body.count, "time"),
                     idOf(body.sessionId), policyInForce({.digest = body.policy})}},
                   body.actorId,
                   body.note};
}

MaybeAct actOf(const SpoolOperated& body) {
  return LedgerAct{LedgerTopic::Deliveries,
                   {"Delivery to {}: {} {}",
                    {shown(body.target), nameOf(body.act), body.entryId ? idOf(*body.entryId) : Html()}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const ServerOperated& body) {
  std::string act(nameOf(body.act));
  std::ranges::replace(act, '_', ' ');
  const auto& subject = body.machineId ? body.machineId : body.keyId;
  return LedgerAct{LedgerTopic::Deliveries,
                   {"Tenant {}: {} {}", {shown(body.tenantId), act, subject ? idOf(*subject) : Html()}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const InvitationMade& body) {
  return LedgerAct{LedgerTopic::Deliveries,
                   {"Tenant {}: invitation {} made for {}",
                    {shown(body.tenantId), idOf(body.invitationId), amount(body.uses, "machine")}},
                   body.actorId};
}

MaybeAct actOf(const InvitationUsed& body) {
  return LedgerAct{LedgerTopic::Deliveries,
                   {"Invitation {} used for key {}", {idOf(body.invitationId), idOf(body.keyId)}}};
}

MaybeAct actOf(const InvitationRevoked& body) {
  return LedgerAct{LedgerTopic::Deliveries,
                   {"Invitation {} revoked", {idOf(body.invitationId)}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const LinkKeyAdopted& body) {
  return LedgerAct{LedgerTopic::Deliveries,
                   {"The team's link key became {}", {idOf(body.linkKeyId)}},
                   body.actorId,
                   body.reason};
}

MaybeAct actOf(const RestoreNoticed& body) {
  return LedgerAct{LedgerTopic::Signing,
                   {"A machine showed that this server was put back: its ledger had {} records at {}",
                    {body.length, body.signedAt.text()}}};
}

MaybeAct actOf(const RestoreAcknowledged& body) {
  return LedgerAct{LedgerTopic::Signing, "Restore of this server acknowledged", body.actorId, body.reason};
}

MaybeAct actOf(const SignerAdopted& body) {
  return LedgerAct{
      LedgerTopic::Signing,
      body.reason ? "Signer reset: no earlier key vouches for the new one" : "First signing key made",
      body.actorId, body.reason};
}

MaybeAct actOf(const SignerRotated& body) {
  return LedgerAct{LedgerTopic::Signing, "Signing key rotated", body.actorId};
}

MaybeAct actOf(const SealRefused& body) {
  return LedgerAct{
      LedgerTopic::Signing,
      {"Seal refused: {} {}", {explain(body.cause), body.sessionId ? idOf(*body.sessionId) : Html()}}};
}

const char* remarkOn(Bearing bearing) {
  if (bearing == Bearing::StillStood) return " (before the period, and still so at its start)";
  return bearing == Bearing::ErasedLater ? " (after the period; the session ran in it)"
                                         : " (after the period; by the ledger's times the session ran in it)";
}

}  // namespace

std::vector<LedgerAct> actsIn(const LedgerHistory& history, std::optional<LedgerTopic> topic) {
  std::vector<LedgerAct> acts;
  for (const auto& [record, from, bearing, actorWithheld, reasonWithheld] : history.entries) {
    MaybeAct act = std::visit([](const auto& body) { return actOf(body); }, record.body);
    if (!act || (topic && act->topic != topic)) continue;
    act->at = record.at;
    if (from && claimsAnOrder(record)) {
      act->machine = from->machine;
      act->what += ", on that machine, which says that the server ordered it";
      act->actor.reset();
      act->reason.reset();
    } else if (from) {
      act->machine = from->machine;
      act->tenant = from->tenant;
      if (act->actor && from->actor) act->actor = from->actor;
      // Only the server's own ledger can order an erasure there, or review a finding.
      if (act->topic == LedgerTopic::Erasures || act->topic == LedgerTopic::Reviews)
        act->what += ", on that machine alone";
    }
    if (bearing != Bearing::Within) act->what += faint(remarkOn(bearing));
    if (actorWithheld) act->actor = Identifier::of("an_operator");
    if (reasonWithheld && act->reason) act->reason = Reason::parse("(left out of a narrowed report)");
    acts.push_back(std::move(*act));
  }
  return acts;
}

}  // namespace tacet
