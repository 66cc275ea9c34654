#include "ops/team/witness.h"

#include "ops/team/ledger_files.h"
#include "ops/team/ledger_replay.h"
#include "ops/team/replica.h"
#include "store/error.h"
#include "store/proof/ledger_audit.h"
#include "store/store.h"

namespace tacet {
namespace {

using Objection = WitnessAnswer::Kind;

enum class Backing : std::uint8_t { Held, NotArrived, Contradicted };

/// Links were checked as the records arrived, so a head that is held, with no hole before it, extends the
/// last.
Backing backingOf(const std::string& path, const LedgerReplay::NewSeals& seals) {
  const auto file = File::openToRead(path);
  if (!file) return Backing::NotArrived;
  // What is cosigned must be in the log itself, for whoever reads a crashed server's disk as it is.
  file->sync();
  const LineReader lines(*file);
  Count reached = seals.checked;
  auto seal = seals.heads.begin();
  bool contradicted = false;
  lines.forwards(
      [&](std::string_view line) {
        const auto record = decodeRecord(line);
        if (record && record->seq <= reached) return true;
        if (!record || record->seq != ++reached) return false;
        if (reached == seal->length) contradicted = (seal++)->head != leafHash(line);
        return !contradicted && seal != seals.heads.end();
      },
      offsetOfRecord(lines, reached));
  if (contradicted) return Backing::Contradicted;
  return seal == seals.heads.end() ? Backing::Held : Backing::NotArrived;
}

class CheckpointReview {
 public:
  CheckpointReview(const Machine& machine, const CosignRequest& request, const SigningKey& witness,
                   ServerLedger& server)
      : machine_(machine),
        server_(server),
        replica_(machine),
        request_(request),
        offered_(request.checkpoint.tree),
        ledgered_(ledgeredTree()),
        cosigned_(lastCosigned(witness)),
        last_(cosigned_ ? cosigned_->tree : TreeHead()),
        ledger_(machine, cosigned_, offered_.size, witness) {
    replica_.noteContact();
  }

  std::optional<Objection> refusal() const {
    if (ledger_.id && originOf(*ledger_.id) != request_.checkpoint.origin) {
      return Objection::OtherLedger;
    }
    if (request_.oldSize > offered_.size) return Objection::OldSizeAboveNew;
    const bool held = ledger_.tree().size() == offered_.size;
    const auto signer = ledger_.rules().signers.current();
    const bool signedByIt = signer && request_.checkpoint.note.signedBy(*signer) == Signed::Yes;
    if (held && !signedByIt) return foreignSigner();
    if (held && offered_.size < last_.size) {
      report(ledger_.tree().root() == offered_.root ? IncidentKind::Rollback : IncidentKind::Fork,
             offered_.size);
    }
    if (request_.oldSize != last_.size) return Objection::OtherOldSize;
    if (last_.size == 0 ? !request_.proof.empty() : !provesConsistency(request_.proof, last_, offered_)) {
      // With the right root, only the proof is at fault.
      const bool forked = signedByIt && last_.size > 0 && !(held && ledger_.tree().root() == offered_.root);
      return forked ? fork(offered_.size) : Objection::BadProof;
    }
    if (!held) return Objection::RecordsMissing;
    if (ledger_.tree().root() != offered_.root) return fork(offered_.size);
    if (ledger_.rules().signers.judge(request_.checkpoint, ledger_.pinned)) return foreignSigner();
    return ledger_.brokenRule ? fork(*ledger_.brokenRule) : refusalOfSeals();
  }

  Count lastSize() const { return last_.size; }

  void accept(const Note& cosigned, const SigningKey& witness) {
    replaceFile(machine_.layout.checkpoint(), cosigned.text(), Durability::Synced);
    const auto awaited = [this](const ServerState& state) { return state.awaitsConfirmationOf(machine_); };
    if (offered_.size > ledgered_.size || server_.ask(awaited))
      server_.append(MachineCosigned{machine_.id, offered_.root, offered_.size, machine_.tenant});
    // A request that was overtaken looks like a rollback. A real one cannot go on to extend what was
    // cosigned.
    if (offered_.size > last_.size) replica_.withdraw(IncidentKind::Rollback);
    ledger_.remember(request_.checkpoint, witness);
  }

 private:
  TreeHead ledgeredTree() const {
    return server_.ask([this](const ServerState& state) {
      const ListedMachine* listed = state.machine(machine_.tenant, machine_.id);
      return listed != nullptr && listed->cosigned ? TreeHead{listed->cosigned->size, listed->cosigned->root}
                                                   : TreeHead();
    });
  }

  /// The ledger's word, unless a crash kept the witness from entering its last cosignature there.
  std::optional<Checkpoint> lastCosigned(const SigningKey& witness) const {
    auto held = heldCheckpoint(machine_);
    if (held && held->tree.size == ledgered_.size && held->tree.root == ledgered_.root) return held;
    if (held && held->tree.size > ledgered_.size && held->note.cosignedAt(witness.verifier())) return held;
    if (ledgered_.size > 0) return Checkpoint{request_.checkpoint.origin, ledgered_, Note{"lost\n"}};
    if (!pathExists(machine_.layout.checkpoint())) return std::nullopt;
    throw Error(machine_.layout.checkpoint() + " is damaged; restore it from a backup",
                Error::Failure::Damage);
  }

  std::optional<Objection> refusalOfSeals() const {
    std::optional<Objection> waiting;
    for (const auto& [log, seals] : ledger_.seals) {
      const LogState& state = ledger_.rules().logs.at(log);
      const Backing backing = backingOf(replicaLogPath(machine_.layout, log, state.session), seals);
      if (backing == Backing::Contradicted) return fork(seals.heads.back().length, log);
      // An erased log's records will never come. The ledger shows that it was erased.
      if (backing == Backing::NotArrived && state.erasure == Erasure::None && !erasedHere(machine_, log))
        waiting = Objection::RecordsMissing;
    }
    return waiting;
  }

  void report(IncidentKind kind, Count seq, const std::optional<Identifier>& log = {}) const {
    replica_.report({kind, log.value_or(ledger_.id.value_or(machine_.id)), seq});
  }

  Objection fork(Count seq, const std::optional<Identifier>& log = {}) const {
    report(IncidentKind::Fork, seq, log);
    return Objection::Fork;
  }

  Objection foreignSigner() const {
    report(IncidentKind::ForeignSigner, offered_.size);
    return Objection::ForeignSigner;
  }

  const Machine& machine_;
  ServerLedger& server_;
  const ReplicaWriter replica_;
  const CosignRequest& request_;
  const TreeHead offered_;
  const TreeHead ledgered_;
  const std::optional<Checkpoint> cosigned_;
  const TreeHead last_;
  LedgerReplay ledger_;
};

}  // namespace

WitnessAnswer cosign(const Machine& machine, const CosignRequest& request, const SigningKey& witness,
                     ServerLedger& server) {
  CheckpointReview review(machine, request, witness, server);
  if (const auto refusal = review.refusal()) return {*refusal, std::to_string(review.lastSize())};
  Note note = request.checkpoint.note;
  const NoteSignature cosignature = note.signatureBy(witness);
  // Only the signer's line is kept, so that a client cannot crowd the witness's out of the note.
  std::erase_if(note.signatures,
                [&](const NoteSignature& line) { return line.name != request.checkpoint.origin; });
  note.add(cosignature);
  if (!Checkpoint::parse(note.text())) return {Objection::TooManySignatures};
  review.accept(note, witness);
  return {WitnessAnswer::Kind::Cosigned, cosignature.text()};
}

bool witnessKeyIsLost(const Layout& server) {
  if (SigningKey::load(server.witnessKey())) return false;
  // Whoever was given an ingest key was given the witness's public key with it.
  bool handedOut = pathExists(server.witnessKey()) || !listMachines(server).empty();
  if (const auto ledger = handedOut ? std::nullopt : File::openToRead(server.ledger())) {
    LineReader(*ledger).forwards([&handedOut](std::string_view line) {
      handedOut = hasAction(line, ServerOperated::kAction);
      return !handedOut;
    });
  }
  return handedOut;
}

SigningKey witnessKeyOf(const Store& server) {
  const std::string path = server.layout().witnessKey();
  const LogWriter ledger = server.openLedger();
  if (auto key = SigningKey::load(path)) return std::move(*key);
  if (witnessKeyIsLost(server.layout()))
    throw Error(path + " is missing or damaged. " + std::string(kLostWitnessRemedy), Error::Failure::Damage);
  SigningKey key = SigningKey::generate("tacet-witness/" + ledger.id().text(), KeyRole::Witness);
  key.save(path);
  return key;
}

}  // namespace tacet
