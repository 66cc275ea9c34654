#include "ops/team/ledger_replay.h"

#include "ops/team/replica.h"

namespace tacet {

LedgerReplay::LedgerReplay(const Machine& machine, const std::optional<Checkpoint>& last, Count size,
                           const SigningKey& witness)
    : layout_(machine.layout),
      witnessed_(last ? last->tree.size : 0),
      firstSeen_(firstSeen(machine)),
      cache_(layout_) {
  const auto file = File::openToRead(layout_.ledger());
  if (!file) return;
  const LineReader lines(*file);
  if (last && witnessed_ <= size && resume(lines, *last, witness) && readOn(lines, size)) return;
  cache_ = SealCache(layout_);
  position_ = {};
  pinned.reset();
  brokenRule.reset();
  seals.clear();
  readOn(lines, size);
}

bool LedgerReplay::resume(const LineReader& lines, const Checkpoint& last, const SigningKey& witness) {
  const std::string signer = readFile(signerPath()).value_or("");
  if (signer.starts_with(last.note.body)) pinned = VerifierKey::parse(signer.substr(last.note.body.size()));
  auto cached = cache_.load(last, witness);
  if (!pinned || !cached) return false;
  position_ = std::move(*cached);
  position_.rules.signers = Signers(*pinned);
  position_.offset = lines.forwards(
      [this](std::string_view line) {
        const auto record = leafHash(line) == position_.head ? decodeRecord(line) : std::nullopt;
        if (record) id = record->log;
        return false;
      },
      offsetOfRecord(lines, witnessed_));
  return id.has_value();
}

/// False if the cache turned out to be damaged.
bool LedgerReplay::readOn(const LineReader& lines, Count size) {
  bool intact = true;
  lines.forwards(
      [&](std::string_view line) {
        const auto record = decodeRecord(line);
        if (!record || record->seq != tree().size() + 1 || record->seq > size) return false;
        const auto log = subjectOf(*record);
        intact = !log || cache_.fetch(*log, position_.rules);
        if (intact) add(*record, line);
        return intact;
      },
      position_.offset);
  return intact;
}

void LedgerReplay::add(const Record& record, std::string_view line) {
  LedgerRules& known = position_.rules;
  id = record.log;
  if (const auto* seal = record.as<SessionSealed>(); seal != nullptr && record.seq > witnessed_) {
    const auto log = known.logs.find(seal->logId);
    const Count before = log == known.logs.end() ? 0 : log->second.sealed.length;
    seals.try_emplace(seal->logId, NewSeals{before})
        .first->second.heads.push_back({seal->length, seal->head});
  }
  if (known.add(record) && !brokenRule) brokenRule = record.seq;
  position_.head = leafHash(line);
  position_.tree.add(position_.head);
  position_.offset += std::ssize(line) + 1;

  // A store may have changed its signer before it joined, and may have none until after.
  pastFirstContact_ = pastFirstContact_ || (firstSeen_ && record.at > *firstSeen_);
  if (witnessed_ > 0 ? record.seq == witnessed_ : !pastFirstContact_ || !pinned)
    pinned = known.signers.current();
}

void LedgerReplay::remember(const Checkpoint& cosigned, const SigningKey& witness) {
  cache_.save(position_, cosigned, witness);
  replaceFile(signerPath(), cosigned.note.body + rules().signers.current().value().text(),
              Durability::Unsynced);
}

}  // namespace tacet
