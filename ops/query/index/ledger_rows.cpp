#include "ops/query/index/ledger_rows.h"

#include <map>

#include "ops/query/index/columns.h"
#include "ops/query/ledger_clock.h"
#include "store/line_reader.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

/// Of the store's own records, those that `Index::acts` gives: the last of each action under each name.
std::optional<std::string> nameOfAct(const Record& record) {
  if (const auto* closed = record.as<DoubtClosed>()) return closed->doubtId.text();
  if (const auto* review = record.as<FindingReviewed>()) return review->findingId.text();
  if (const auto* act = record.as<ServerOperated>(); act != nullptr && act->machineId)
    return storeKeyOf(Provenance{act->tenantId, *act->machineId});
  if (const auto* machine = record.as<MachineDescribed>())
    return storeKeyOf(Provenance{machine->tenantId, machine->machineId});
  return std::nullopt;
}

void advanceClaim(LogClaim& claim, const Record& record) {
  if (const auto* seal = record.as<SessionSealed>(); seal != nullptr && seal->length > claim.sealed) {
    if (claim.sealed == 0) claim.firstSealSeq = record.seq;
    claim.lastSealSeq = record.seq;
    claim.sealedAt = record.at;
    claim.sealed = seal->length;
    claim.head = seal->head.text();
    claim.refused = false;
  } else if (const auto* erased = record.as<SessionErased>(); erased != nullptr && !claim.erasure) {
    claim.erasure = erased->cause;
    claim.erasedAt = record.at;
    claim.activeFrom = erased->activeFrom;
    claim.activeUntil = erased->activeUntil;
  } else if (const auto* refusal = record.as<SealRefused>()) {
    claim.refused = refusal->cause != Refusal::LogUnlisted;
  } else if (record.as<SessionListed>() != nullptr && !claim.listedAt) {
    claim.listedAt = record.at;
  }
}

std::optional<Identifier> sessionNamedBy(const Record& record) {
  if (const auto* body = record.as<SessionSealed>()) return body->sessionId;
  if (const auto* body = record.as<SessionListed>()) return body->sessionId;
  if (const auto* body = record.as<SessionErased>()) return body->sessionId;
  if (const auto* body = record.as<SealRefused>()) return body->sessionId;
  return std::nullopt;
}

/// The time of the last record before `offset` that is no later than `limit`.
std::optional<Timestamp> lastTimeUpTo(const LineReader& lines, std::int64_t offset, Timestamp limit) {
  std::optional<Record> record;
  const auto decode = [&record](std::string_view line) {
    record = decodeRecord(line);
    return false;
  };
  while (offset > 0) {
    offset = lines.lineStart(offset - 1);
    lines.forwards(decode, offset);
    if (record && record->at <= limit) return record->at;
  }
  return std::nullopt;
}

void forgetLedger(const Database& database, const std::string& store) {
  for (const std::string table : {"ledgers", "ledgerFlaws", "ledgerNotes", "claims"})
    database.prepare("DELETE FROM " + table + " WHERE store = ?").run({store});
  if (store.empty()) database.execute("DELETE FROM acts; DELETE FROM destroyed");
}

std::map<std::string, Stamp, std::less<>> ledgerStamps(const Database& database) {
  std::map<std::string, Stamp, std::less<>> stamps;
  for (Statement row = database.prepare("SELECT store, size, changedNs FROM ledgers"); row.step();)
    stamps.emplace(row.text(0), Stamp{row.integer(1), row.integer(2)});
  return stamps;
}

class LedgerIndexer {
 public:
  LedgerIndexer(const Database& database, const LedgerSource& source)
      : database_(database),
        source_(source),
        known_(database.prepare("SELECT * FROM claims WHERE log = ? AND store = ?")) {}

  void run() {
    const auto file = File::openToRead(source_.layout.ledger());
    const auto lines = file ? std::optional<LineReader>(*file) : std::nullopt;
    if (!lines || !resume(*lines)) {
      forgetLedger(database_, source_.store);
      place_ = {};
      clock_ = {};
    }
    const auto visit = [&](std::string_view line) {
      if (place_.offset + std::ssize(line) >= source_.stamp.size) return false;
      add(line, *lines);
      place_.offset += std::ssize(line) + 1;
      return true;
    };
    if (lines) lines->forwards(visit, place_.offset);
    if (damaged_) note({place_.lastSeq + 1, place_.lastSeq + 1, true, place_.lastAt, std::nullopt});
    save();
  }

 private:
  struct Place {
    std::int64_t offset = 0;
    std::string head;
    std::optional<Identifier> id;
    Count lastSeq = 0;
    std::optional<Timestamp> lastAt;
  };

  /// Only if the ledger has grown, its last known line is where it was, and it had no damage to be mended.
  bool resume(const LineReader& lines) {
    Statement row = database_.prepare(
        "SELECT size, reached, head, id, lastSeq, lastAt, clock FROM ledgers WHERE store = ?1 AND NOT EXISTS "
        "(SELECT 1 FROM ledgerFlaws WHERE store = ?1 AND damaged)",
        {source_.store});
    if (!row.step()) return false;
    Columns c(row);
    const Count size = c.take();
    place_ = {c.take(), c.text(), c.maybe<Identifier>(), c.take(), c.maybe<Timestamp>()};
    clock_.resume(c.take<Timestamp>());
    if (place_.offset <= 0 || place_.offset > lines.end() || lines.end() + lines.tornBytes() <= size)
      return false;
    bool inPlace = false;
    const auto compare = [&](std::string_view line) {
      inPlace = leafHash(line).text() == place_.head;
      return false;
    };
    return lines.forwards(compare, lines.lineStart(place_.offset - 1)) == place_.offset && inPlace;
  }

  void add(std::string_view line, const LineReader& lines) {
    const auto record = decodeRecord(line);
    if (!record || record->seq <= place_.lastSeq || record->log != place_.id.value_or(record->log)) {
      damaged_ = true;
      return;
    }
    const Count next = place_.lastSeq + 1;
    if (damaged_ || record->seq > next) {
      note({next, std::max(next, record->seq - 1), damaged_, place_.lastAt, record->at});
    } else if ((record->prev ? record->prev->text() : "") != place_.head) {
      note({place_.lastSeq, place_.lastSeq, true, beforeLast_, record->at});
    }
    damaged_ = false;
    beforeLast_ = place_.lastAt;
    place_ = {place_.offset, leafHash(line).text(), record->log, record->seq, record->at};

    const auto session = sessionNamedBy(*record);
    const bool dated = clock_.accept(record->at);
    if (const auto log = subjectOf(*record); log && session) {
      LogClaim& claim = claimOn(*log, *session);
      advanceClaim(claim, *record);
      if (!dated && (record->as<SessionListed>() != nullptr || record->as<SessionSealed>() != nullptr))
        claim.misdated = true;
    }
    noteUnrecorded(*record, dated ? std::optional(record->at) : std::nullopt);
    if (!source_.from) noteOwnAct(*record, line, lines);
  }

  void noteUnrecorded(const Record& record, const std::optional<Timestamp>& at) const {
    if (const auto* gap = record.as<Gap>()) keep({MissingCause::Gap, record.seq, gap->reason, 0, at, at});
    const auto* audit = record.as<AuditCompleted>();
    if (audit == nullptr) return;
    // Audits that go on finding them are one doubt, so that it stays closed.
    const auto earlier = takeOpenNote(MissingCause::Unrecorded);
    if (audit->neverRecorded == 0) return;
    keep({MissingCause::Unrecorded, earlier ? earlier->seq : record.seq, std::nullopt, audit->neverRecorded,
          at ? audit->since : std::nullopt, at});
  }

  void noteOwnAct(const Record& record, std::string_view line, const LineReader& lines) const {
    if (const auto* finished = record.as<ErasureFinished>())
      database_.prepare("REPLACE INTO destroyed VALUES(?)").run({keyOfName(finished->logId)});
    if (const auto* noticed = record.as<RestoreNoticed>()) {
      // The lost head was signed after all that the backup holds, and before all that followed the restore.
      const auto since = lastTimeUpTo(lines, place_.offset, noticed->signedAt);
      const auto earlier = takeOpenNote(MissingCause::ServerRestored);
      keep({.cause = MissingCause::ServerRestored,
            .seq = record.seq,
            .since = earlier ? std::min(earlier->since, since) : since});
    } else if (record.as<RestoreAcknowledged>() != nullptr) {
      const auto noted = takeOpenNote(MissingCause::ServerRestored);
      keep({MissingCause::ServerRestored, record.seq, std::nullopt, 0, noted ? noted->since : std::nullopt,
            record.at, std::string(line)});
    }
    if (const auto name = nameOfAct(record)) {
      database_.prepare("REPLACE INTO acts VALUES(?,?,?)")
          .run({std::string(actionOf(record.body)), *name, std::string(line)});
    }
  }

  LogClaim& claimOn(const Identifier& log, const Identifier& session) {
    const auto [entry, isNew] = claims_.try_emplace(keyOfName(log));
    if (!isNew) return entry->second;
    if (!known_.bind({entry->first, source_.store}).step())
      return entry->second = {entry->first, source_.store, keyOfName(session), place_.offset};
    Columns row(known_);
    entry->second = LogClaim::read(row);
    known_.step();
    return entry->second;
  }

  void note(const LedgerFlaw& flaw) const {
    database_.prepare("INSERT INTO ledgerFlaws VALUES(?,?,?,?,?,?)")
        .run({source_.store, flaw.first, flaw.last, flaw.damaged, flaw.since, flaw.until});
  }

  void keep(const LedgerNote& n) const {
    database_.prepare("INSERT INTO ledgerNotes VALUES(?,?,?,?,?,?,?,?)")
        .run({source_.store, n.cause, n.seq, n.gap, n.sessions, n.since, n.until, n.closingLine});
  }

  /// Removes it, and gives its `seq` and `since`.
  std::optional<LedgerNote> takeOpenNote(MissingCause cause) const {
    std::optional<LedgerNote> found;
    for (Statement row = database_.prepare("DELETE FROM ledgerNotes WHERE store = ? AND cause = ? AND "
                                           "coalesce(closingLine, '') = '' RETURNING seq, since",
                                           {source_.store, cause});
         row.step();) {
      Columns c(row);
      found = LedgerNote{.cause = cause, .seq = c.take(), .since = c.maybe<Timestamp>()};
    }
    return found;
  }

  void save() const {
    Statement row = database_.prepare("REPLACE INTO claims VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,0)");
    for (const auto& [log, c] : claims_) {
      row.run({c.log, c.store, c.session, c.namedAt, c.listedAt, c.sealedAt, c.sealed, c.head, c.firstSealSeq,
               c.lastSealSeq, c.refused, c.erasure, c.erasedAt, c.activeFrom, c.activeUntil, c.misdated});
    }
    database_.prepare("REPLACE INTO ledgers VALUES(?,?,?,?,?,?,?,?,?)")
        .run({source_.store, source_.stamp.size, source_.stamp.changedNs, place_.offset, place_.head,
              place_.id, place_.lastSeq, place_.lastAt, clock_.latest()});
  }

  const Database& database_;
  const LedgerSource& source_;
  Statement known_;
  Place place_;
  LedgerClock clock_;
  std::optional<Timestamp> beforeLast_;
  bool damaged_ = false;  ///< Since the last sound record.
  std::map<std::int64_t, LogClaim> claims_;
};

}  // namespace

std::int64_t keyOfName(const Identifier& name) {
  constexpr std::size_t kDigits = 15;
  return std::stoll(sha256(name.text()).text().substr(0, kDigits), nullptr, 16);
}

std::string storeKeyOf(const std::optional<Provenance>& from) {
  return from ? from->tenant.text() + "/" + from->machine.text() : "";
}

LedgerSource::LedgerSource(Layout own, std::optional<Provenance> machine, bool isHosted)
    : layout(std::move(own)),
      store(storeKeyOf(machine)),
      from(std::move(machine)),
      delivered(from && !isHosted) {
  // The checkpoint comes first, since it is written after all that it covers.
  const auto note = isReadable(layout.checkpoint()) ? readCheckpoint(layout) : std::nullopt;
  if (const auto checkpoint = note ? Checkpoint::parse(*note) : std::nullopt) {
    signedSize = checkpoint->tree.size;
    origin = checkpoint->origin;
  }
  stamp = stampOf(layout.ledger().c_str());
}

LogClaim LogClaim::read(Columns& row) {
  return {row.take(),
          row.text(),
          row.take(),
          row.take(),
          row.maybe<Timestamp>(),
          row.maybe<Timestamp>(),
          row.take(),
          row.text(),
          row.take(),
          row.take(),
          row.take<bool>(),
          row.maybe<ErasureCause>(),
          row.maybe<Timestamp>(),
          row.maybe<Timestamp>(),
          row.maybe<Timestamp>(),
          row.take<bool>()};
}

std::optional<Identifier> LogClaim::sessionAt(const File& ledger, std::int64_t offset) {
  constexpr std::int64_t kLongestSuchLine = 2048;
  const std::string text =
      ledger.read(offset, std::clamp<std::int64_t>(ledger.size() - offset, 0, kLongestSuchLine));
  const auto record = decodeRecord(std::string_view(text).substr(0, text.find('\n')));
  return record ? sessionNamedBy(*record) : std::nullopt;
}

bool ledgersAreStale(const Database& database, const std::vector<LedgerSource>& sources) {
  const auto known = ledgerStamps(database);
  return known.size() != sources.size() || std::ranges::any_of(sources, [&known](const LedgerSource& source) {
           const auto found = known.find(source.store);
           return found == known.end() || found->second != source.stamp;
         });
}

void updateLedgers(const Database& database, const std::vector<LedgerSource>& sources) {
  auto known = ledgerStamps(database);
  for (const LedgerSource& source : sources) {
    const auto before = known.extract(source.store);
    // Another process may have read it since it was stamped.
    const bool current = before && (before.mapped() == source.stamp ||
                                    before.mapped() == stampOf(source.layout.ledger().c_str()));
    if (!current) LedgerIndexer(database, source).run();
  }
  for (const auto& [store, stamp] : known) forgetLedger(database, store);
  // A claim that its log bears out is not looked at again until either changes.
  database.execute(
      "UPDATE claims INDEXED BY unsettled_claims SET settled = 1 WHERE NOT settled AND erasure IS NULL AND "
      "NOT refused AND EXISTS (SELECT 1 FROM chains WHERE logKey = claims.log AND store = claims.store AND "
      "(lastSeq > sealed OR (lastSeq = sealed AND head = claims.head)))");
}

}  // namespace tacet
