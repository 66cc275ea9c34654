#include "store/proof/verdict.h"

#include <algorithm>
#include <span>

namespace tacet {

std::string_view explain(Fault fault) {
  switch (fault) {
    case Fault::Malformed:
      return "the line is not a record as tacet writes them: it was damaged or reformatted";
    case Fault::Resaved:
      return "the file was saved again with CRLF line ends, a BOM or blank lines; copy it byte for byte";
    case Fault::Edited:
      return "the record does not match the hash that is held for it";
    case Fault::Removed:
      return "the record is not where it belongs: it was removed";
    case Fault::Reordered:
      return "the record is out of order, or repeated";
    case Fault::Foreign:
      return "the record belongs to another log";
    case Fault::Unreadable:
      return "the file cannot be read; check its permissions";
    case Fault::Truncated:
      return "the log ends before this record, which was sealed";
    case Fault::Rechained:
      return "this record or one up to the next seal was changed after it was sealed";
    case Fault::MissingSession:
      return "the ledger lists a log for this session that is neither in the store nor erased";
    case Fault::UnknownSession:
      return "the ledger does not list this log";
    case Fault::ErasedButPresent:
      return "the log was erased and has come back; `tacet erase --session` destroys it again";
    case Fault::MissingMachine:
      return "the server's ledger lists this machine, and its folder is gone; restore it from a backup, or "
             "give it up with `tacet fleet retire`";
    case Fault::MissingLedger:
      return "there is evidence but no ledger";
    case Fault::LedgerShortened:
      return "the ledger ends before this record, which the checkpoint covers";
    case Fault::LedgerRewritten:
      return "the ledger is not the one that the checkpoint covers: it was changed or cut";
    case Fault::InvalidSeal:
      return "the record contradicts what the ledger said of that log before";
    case Fault::InvalidErasure:
      return "the erasure does not fit what the ledger said of that log before";
    case Fault::InvalidSigner:
      return "the signer changes here without both keys' signatures";
    case Fault::MissingSignature:
      return "the checkpoint or its signature is missing";
    case Fault::BadSignature:
      return "the signature does not match what it signs, or cannot be read";
    case Fault::ForeignSignature:
      return "the signer is not the expected key, nor one that it was rotated to";
    case Fault::NotExtended:
      return "the store does not extend the checkpoint that was kept: it was rolled back or rewritten, or is "
             "another store, or the kept copy was altered";
    case Fault::NotABundle:
      return "this is no bundle or disclosure, or it was reformatted or saved as other than UTF-8";
    case Fault::BadProof:
      return "the checkpoint does not cover this ledger record";
    case Fault::Incomplete:
      return "the file holds more or less than it declares";
    case Fault::ManifestMismatch:
      return "what is here is not what the manifest lists: a part of it, or the manifest, was removed, "
             "repeated, moved or replaced, or the manifest misstates the records";
    case Fault::WrongOpening:
      return "the disclosed key and hash do not give the recorded digest";
    case Fault::WrongText:
      return "the text is not the one that was recorded";
    case Fault::NotArrived:
      return "incomplete, not tampered with: the machine has yet to deliver the records from here on";
    case Fault::NotWitnessed:
      return "the checkpoint has no good cosignature from the witness given";
    case Fault::BelowLevel:
      return "the level reached is below the one required";
    case Fault::ServerRestored:
      return "the server was put back to an earlier state, so evidence, revocations, holds and erasures may "
             "be undone; its operator does them again, and then runs `tacet serve acknowledge`";
    case Fault::ServerCopyDamaged:
      return "the server's copy of a log was changed; its operator moves away the file that `tacet verify` "
             "names there, and then `tacet flush` on the machine sends it again";
    case Fault::WitnessKeyLost:
      return "keys/witness.key is missing or damaged, so the server cannot start again; restore it from a "
             "backup";
    case Fault::SigningKeyLost:
      return "keys/signing.key is missing, damaged or another, so the server cannot sign its ledger; restore "
             "it "
             "from a backup, or run `tacet key reset`";
    case Fault::ServerLacksRecords:
      return "the server holds less than it acknowledged; `tacet flush` sends it again";
    case Fault::MachineRolledBack:
      return "the server's ledger shows more of this machine as cosigned than its folder does; `tacet flush` "
             "on the machine sends it again";
    case Fault::NotAsLedgered:
      return "a file that describes a machine, a key or a pause differs from the server's ledger, which is "
             "what counts; `tacet serve` rewrites the file when it starts, but first enters a revocation, "
             "pause or "
             "retirement that only the file shows";
  }
  return {};
}

std::string_view explain(Refusal refusal) {
  switch (refusal) {
    case Refusal::LogShortened:
      return "the log is shorter than its last seal";
    case Refusal::LogRewritten:
      return "the log does not extend its last seal";
    case Refusal::LogBroken:
      return "the log's chain is broken";
    case Refusal::LogUnlisted:
      return "the ledger does not list the log";
    case Refusal::CheckpointMissing:
      return "the last checkpoint is missing";
    case Refusal::CheckpointInvalid:
      return "the last checkpoint is damaged, or is not the signer's";
    case Refusal::LedgerRewritten:
      return "the ledger does not extend the last checkpoint";
    case Refusal::KeyMissing:
      return "the signing key is missing, damaged or another";
  }
  return {};
}

std::string_view remedyFor(Refusal refusal) {
  if (refusal <= Refusal::LogUnlisted) {
    return "Restore the log from a backup, or give it up with `tacet erase --session`.";
  }
  return "Restore it from a backup, or start afresh under a new signer with `tacet key reset`.";
}

Level Verdict::level() const {
  const auto harmless = [](const Problem& problem) {
    return problem.fault >= Fault::NotArrived && problem.fault <= Fault::ServerLacksRecords;
  };
  if (!std::ranges::all_of(problems, harmless)) return Level::None;
  if (!checkpoint || unsealedRecords > 0) return Level::Chained;
  return witnessedAt && unwitnessedRecords == 0 ? Level::Witnessed : Level::Sealed;
}

void listProblem(std::vector<Problem>& problems, Problem problem) {
  constexpr std::ptrdiff_t kMostForALog = 20;
  const auto latest = std::span(problems).last(std::min(std::ssize(problems), kMostForALog));
  if (std::ranges::count(latest, problem.session, &Problem::session) < kMostForALog) {
    problems.push_back(std::move(problem));
  } else {
    problems.back().cutShort = true;
  }
}

bool Verdict::cutShort() const {
  return std::ranges::any_of(problems, &Problem::cutShort);
}

void Verdict::absorb(const Verdict& other) {
  for (const auto count :
       {&Verdict::sessions, &Verdict::records, &Verdict::unsealedRecords, &Verdict::unwitnessedRecords,
        &Verdict::ledgerRecords, &Verdict::unrecognisedRecords, &Verdict::tornLogs}) {
    this->*count += other.*count;
  }
  witnessedAt = std::max(witnessedAt, other.witnessedAt);
  refusals.insert(refusals.end(), other.refusals.begin(), other.refusals.end());
  resets.insert(resets.end(), other.resets.begin(), other.resets.end());
  report(other.problems);
}

}  // namespace tacet
