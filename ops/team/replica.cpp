#include "ops/team/replica.h"

#include <map>
#include <utility>

#include "config/text.h"
#include "ops/team/arrival.h"
#include "ops/team/in_place.h"
#include "ops/team/intake_journal.h"
#include "store/keys.h"
#include "store/log_journal.h"
#include "store/store.h"

namespace tacet {
namespace {

constexpr Count kMaxIncidents = 100;
constexpr std::size_t kCopyBytes = 1 << 20;

std::string incidentFolder(const Machine& machine) {
  return machine.layout.root() + "/incidents";
}

std::string erasedFolder(const Machine& machine) {
  return machine.layout.root() + "/erased";
}

std::string erasedMarker(const Machine& machine, const Identifier& log) {
  return erasedFolder(machine) + "/" + log.text();
}

std::string contactMarker(const Machine& machine) {
  return machine.layout.root() + "/seen";
}

std::string firstContactMarker(const Machine& machine) {
  return machine.layout.root() + "/first-seen";
}

std::optional<Timestamp> timeIn(const std::string& path) {
  return Timestamp::parse(trimmed(readFile(path).value_or("")));
}

struct HeldLine {
  std::optional<Hash> prev;
  Hash leaf;
};
using HeldLines = std::map<Count, HeldLine>;

/// What the log holds of the arrivals' places and their neighbours.
HeldLines heldAround(const LineReader& lines, Count lastHeld, std::span<const ArrivedRecord> records) {
  HeldLines held;
  const auto keep = [&held](std::string_view line) {
    const auto record = decodeRecord(line);
    if (record) held[record->seq] = {record->prev, leafHash(line)};
    return record ? record->seq : 0;
  };
  for (auto run = records.begin(); run != records.end() && run->seq <= lastHeld + 1;) {
    const Count first = run->seq;
    Count last = first;
    while (run != records.end() && run->seq <= last + 1) last = (run++)->seq;
    lines.forwards([&](std::string_view line) { return keep(line) <= last; },
                   offsetOfRecord(lines, first - 1));
  }
  return held;
}

/// Adds the record to `held`. False if it differs from its held self, or does not link to a held neighbour.
bool agrees(const ArrivedRecord& record, HeldLines& held) {
  const Hash leaf = leafHash(record.line);
  if (const auto self = held.find(record.seq); self != held.end()) return self->second.leaf == leaf;
  const auto before = held.find(record.seq - 1);
  const auto after = held.find(record.seq + 1);
  if (before != held.end() && before->second.leaf != record.prev) return false;
  if (after != held.end() && after->second.prev != leaf) return false;
  held[record.seq] = {record.prev, leaf};
  return true;
}

void copyPart(const File& file, std::int64_t from, std::int64_t to, const File& draft) {
  for (; from < to; from += kCopyBytes)
    draft.write(file.read(from, std::min<std::size_t>(kCopyBytes, to - from)));
}

File draftOf(const File& file) {
  const std::string path = file.path() + ".tmp";
  removeFile(path);
  return File::openToAppend(path);
}

/// Readers see the old file or the new one, whole.
void publishDraft(const File& draft, const File& file) {
  draft.sync();
  moveFile(draft.path(), file.path());
  syncFolder(parentOf(file.path()));
}

/// A disk may keep a later part of what was never synced, and leave zeros or old bytes before it.
void dropBrokenLines(const File& file, std::int64_t offset) {
  const LineReader lines(file);
  const std::int64_t start = lines.lineStart(std::min(offset, lines.end()));
  std::string text;
  lines.forwards(
      [&text](std::string_view line) {
        if (decodeRecord(line)) text.append(line).push_back('\n');
        return true;
      },
      start);
  if (start + std::ssize(text) == lines.end()) return;
  const File draft = draftOf(file);
  copyPart(file, 0, start, draft);
  draft.write(text);
  publishDraft(draft, file);
}

void rewriteWith(const File& file, const LineReader& lines, std::span<const ArrivedRecord* const> fresh) {
  const File draft = draftOf(file);
  std::string text;
  auto next = fresh.begin();
  const auto addUpTo = [&](Count seq) {
    for (; next != fresh.end() && (*next)->seq < seq; ++next) text.append((*next)->line).push_back('\n');
  };
  const std::int64_t start = offsetOfRecord(lines, fresh.front()->seq);
  copyPart(file, 0, start, draft);
  const std::int64_t merged = lines.forwards(
      [&](std::string_view line) {
        if (const auto record = decodeRecord(line)) addUpTo(record->seq);
        text.append(line).push_back('\n');
        if (text.size() >= kCopyBytes) draft.write(std::exchange(text, {}));
        return next != fresh.end();
      },
      start);
  addUpTo(std::numeric_limits<Count>::max());
  draft.write(text);
  copyPart(file, merged, lines.end(), draft);
  publishDraft(draft, file);
}

/// The last readable record, which is also entered in `held`.
std::optional<Record> holdLast(const LineReader& lines, HeldLines& held) {
  std::optional<Record> last;
  lines.backwards([&](std::string_view text) {
    last = decodeRecord(text);
    if (last) held[last->seq] = {last->prev, leafHash(text)};
    return !last;
  });
  return last;
}

void addToSlices(std::vector<LogSlice>& slices, const ArrivedRecord& record, const std::string& path,
                 const Machine& machine) {
  if (slices.empty() || slices.back().log != record.log || slices.back().last + 1 != record.seq)
    slices.push_back({.path = path, .log = record.log, .first = record.seq, .from = machine.provenance()});
  slices.back().last = record.seq;
}

}  // namespace

std::string replicaLogPath(const Layout& replica, const Identifier& log, const Identifier& session) {
  return replica.sessions() + "/" + log.text() + "/" + session.text() + ".jsonl";
}

std::vector<Incident> incidentsOf(const Machine& machine) {
  std::vector<Incident> incidents;
  for (const std::string& name : listFolder(incidentFolder(machine))) {
    std::string_view rest = name;
    const auto kind = enumNamed<IncidentKind>(takeUntil(rest, '+'));
    const auto log = Identifier::parse(takeUntil(rest, '+'));
    const auto seq = parseInteger(rest);
    const auto at = timeIn(incidentFolder(machine) + "/" + name);
    if (kind && log && seq) incidents.push_back({*kind, *log, *seq, at.value_or(Timestamp::now())});
  }
  return incidents;
}

std::optional<Timestamp> firstSeen(const Machine& machine) {
  return timeIn(firstContactMarker(machine));
}

std::optional<Timestamp> lastSeen(const Machine& machine) {
  return timeIn(contactMarker(machine));
}

bool erasedHere(const Machine& machine, const Identifier& log) {
  return pathExists(erasedMarker(machine, log));
}

bool erasureWasHere(const Layout& server, const Machine& machine, const Identifier& log) {
  if (erasedHere(machine, log)) return true;
  for (const std::string& tenant : listFolder(server.machines())) {
    const std::string folder = server.machines() + "/" + tenant + "/";
    const auto marks = [&](const std::string& name) { return erasedHere({Layout(folder + name)}, log); };
    if (Identifier::parse(tenant) && std::ranges::any_of(listFolder(folder), marks)) return false;
  }
  return true;
}

std::vector<Identifier> erasedLogs(const Machine& machine) {
  std::vector<Identifier> logs;
  for (const std::string& name : listFolder(erasedFolder(machine))) {
    if (auto log = Identifier::parse(name)) logs.push_back(std::move(*log));
  }
  return logs;
}

ReplicaWriter::ReplicaWriter(const Machine& machine, std::chrono::seconds wait)
    : machine_(machine), lock_(openLocked(machine.layout.root() + "/lock", wait)) {}

ReplicaWriter::Stored ReplicaWriter::store(std::vector<ArrivedRecord> records, IntakeJournal& journal) const {
  std::ranges::sort(records, {},
                    [](const ArrivedRecord& record) { return std::tie(record.log, record.seq); });
  Stored stored;
  for (auto first = records.begin(); first != records.end();) {
    const auto end =
        std::find_if(first, records.end(), [&](const ArrivedRecord& next) { return next.log != first->log; });
    if (first->session && erasedHere(machine_, first->log)) {
      stored.dropped += end - first;
    } else if (const auto refusal = storeLog({first, end}, &journal, stored)) {
      report(*(stored.refusal = refusal));
    }
    first = end;
  }
  return stored;
}

ReplicaWriter::Stored ReplicaWriter::putBack(std::vector<ArrivedRecord> records, std::int64_t offset) const {
  std::ranges::sort(records, {}, &ArrivedRecord::seq);
  const ArrivedRecord& first = records.front();
  Stored stored;
  const auto file = File::openToRead(replicaLogPath(machine_.layout, first.log, first.session.value()));
  if (!file || erasedHere(machine_, first.log)) return stored;
  dropBrokenLines(*file, offset);
  stored.refusal = storeLog(records, nullptr, stored);
  return stored;
}

std::optional<Incident> ReplicaWriter::storeLog(std::span<const ArrivedRecord> records,
                                                IntakeJournal* journal, Stored& stored) const {
  const auto& [log, session, firstSeq, prev, line] = records.front();
  const auto refuse = [&, &id = log](IncidentKind kind, Count seq) { return Incident{kind, id, seq}; };
  const std::string path =
      session ? replicaLogPath(machine_.layout, log, *session) : machine_.layout.ledger();
  const auto kind = pathExists(path) ? LogChange::Kind::Writing : LogChange::Kind::Making;
  if (session && kind == LogChange::Kind::Making && !listFolder(parentOf(path)).empty())
    return refuse(IncidentKind::Conflict, firstSeq);

  std::optional<LogChange> change;
  if (session) change.emplace(machine_.layout, path, kind);
  const File file = File::openToAppend(path);
  const LineReader lines(file);
  HeldLines held;
  const std::optional<Record> last = holdLast(lines, held);
  if (last && last->log != log) return refuse(IncidentKind::OtherStore, 0);
  const Count lastHeld = last ? last->seq : 0;

  if (firstSeq <= lastHeld) held = heldAround(lines, lastHeld, records);
  std::vector<const ArrivedRecord*> fresh;
  for (const ArrivedRecord& record : records) {
    if (!held.contains(record.seq)) fresh.push_back(&record);
    if (record.session != session || !agrees(record, held)) return refuse(IncidentKind::Conflict, record.seq);
  }

  if (!fresh.empty() && fresh.front()->seq < lastHeld) {
    rewriteWith(file, lines, fresh);
  } else {
    // A repeat is synced too, as is its name: the first copy's writer may have died before it did that.
    const bool onlyAdds = last && fresh.size() == records.size();
    if (!onlyAdds) syncFolder(parentOf(path));
    std::string text;
    for (const ArrivedRecord* record : fresh) text.append(record->line).push_back('\n');
    lines.tornBytes() > 0 ? file.replaceTail(lines.end(), text) : file.write(text);
    if (journal != nullptr && session && onlyAdds && lines.tornBytes() == 0) {
      journal->secure(machine_, log, file, lines.end(), text);
    } else {
      file.sync();
    }
  }

  stored.repeated += std::ssize(records) - std::ssize(fresh);
  for (const ArrivedRecord* record : fresh) addToSlices(stored.added, *record, path, machine_);
  return std::nullopt;
}

void ReplicaWriter::noteContact() const {
  constexpr std::int64_t kPrecisionMs = 1000;
  const Timestamp now = Timestamp::now();
  if (std::abs(now.ms - arrivalOf(contactMarker(machine_)).value_or(Timestamp()).ms) < kPrecisionMs) return;
  if (!firstSeen(machine_)) replaceFile(firstContactMarker(machine_), now.text() + "\n", Durability::Synced);
  noteTimeIn(contactMarker(machine_));
}

void reportIncident(const Machine& machine, const Incident& incident) {
  const std::string folder = incidentFolder(machine);
  const std::string path = folder + "/" + std::string(nameOf(incident.kind)) + "+" + incident.log.text() +
                           "+" + std::to_string(incident.seq);
  const auto alike = [&](const std::string& name) { return name.starts_with(nameOf(incident.kind)); };
  if (!pathExists(path) && std::ranges::count_if(listFolder(folder), alike) >= kMaxIncidents) return;
  replaceFile(path, Timestamp::now().text() + "\n", Durability::Synced);
}

void ReplicaWriter::withdraw(IncidentKind kind) const {
  const std::string folder = incidentFolder(machine_) + "/";
  for (const std::string& name : listFolder(folder)) {
    if (name.starts_with(nameOf(kind))) removeFile(folder + name);
  }
}

void ReplicaWriter::erase(const Identifier& log) const {
  replaceFile(erasedMarker(machine_, log), "", Durability::Synced);
  const std::string folder = machine_.layout.sessions() + "/" + log.text() + "/";
  for (const std::string& name : listFolder(folder)) removeFile(folder + name);
  if (pathExists(folder)) syncFolder(folder);
  eraseFromIntake(machine_, log);
}

Settings hostedSettings(const Settings& server, const Machine& machine) {
  Settings settings;
  settings.dir = machine.layout.root();
  settings.tenantId = machine.tenant.text();
  if (machine.actor) settings.actorId = machine.actor->text();
  // Opening the server's store makes its key, or records that it was lost.
  settings.sharedLinkKey =
      server.sharedLinkKey.empty() ? ensureKeyFile(Store(server).layout().linkKey()) : server.sharedLinkKey;
  return settings;
}

Layout storeOf(const Layout& layout, const SessionFile& session) {
  return session.from ? Machine::layoutIn(layout, session.from->tenant, session.from->machine) : layout;
}

}  // namespace tacet
