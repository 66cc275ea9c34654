#include "spool/queue.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "config/text.h"
#include "store/platform.h"

namespace tacet {
namespace {

using enum QueueState;

constexpr std::array kStates{Pending, Held, Quarantine};
constexpr std::chrono::seconds kLockWait{2};
constexpr std::chrono::seconds kStateLockWait{30};
/// A longer file is not read, since no batch comes near it.
constexpr std::int64_t kMaxEntryBytes = 4 * kMaxLineBytes;

/// Where a claimed entry can be, since a pause or a resume may move it during its request.
std::array<Entry, 2> placesOf(const Entry& entry) {
  return {entry.moved(Pending, kBacklogMark), entry.moved(Held, kBacklogMark)};
}

/// Veritio keeps its own queue in the same folders when both use `VERITIO_LOCAL_DIR`.
bool isVeritios(std::string_view name) {
  constexpr std::size_t kSequenceDigits = 15;
  return name.find_first_not_of("0123456789") == kSequenceDigits && contains(name, ".json");
}

/// Nothing for another user's file either, such as `sudo` leaves behind.
std::optional<File> openEntry(const std::string& path) {
  return isReadable(path) ? File::openToLock(path) : std::nullopt;
}

std::optional<std::string> contentOf(const File& file, const Entry& entry) {
  if (entry.records == 0 || file.size() != entry.bytes || entry.bytes > kMaxEntryBytes) return std::nullopt;
  std::string text = file.read(0, entry.bytes);
  return entry.matches(text) ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace

Queue::Queue(const Layout& layout, const TargetSettings& target)
    : folder_(layout.spool() + (target.name == kIngestTarget ? "" : "/" + target.name)),
      ceiling_{target.hardBatches, target.hardBytes},
      takesMachines_(target.takesMachines()),
      takesOnlyAlerts_(target.takesOnlyAlerts()) {}

std::string Queue::pathOf(const Entry& entry) const {
  return folder_ + "/" + std::string(nameOf(entry.state)) + "/" + entry.name;
}

File Queue::lock() const {
  return openLocked(folder_ + "/lock", kLockWait);
}

std::vector<Entry> Queue::list(QueueState state) const {
  std::vector<Entry> found;
  const std::string folder = pathOf({.state = state});
  for (const std::string& name : listFolder(folder)) {
    struct stat status {};
    if (auto entry = Entry::named(state, name)) {
      found.push_back(std::move(*entry));
    } else if (!name.starts_with('.') && !isVeritios(name) && ::stat((folder + name).c_str(), &status) == 0 &&
               S_ISREG(status.st_mode)) {
      found.push_back(Entry::stray(state, name, {modifiedNanoseconds(status) / 1'000'000}, status.st_size));
    }
  }
  return found;
}

std::vector<Entry> Queue::entries() const {
  std::vector<Entry> all;
  if (!pathExists(folder_)) return all;
  const auto held = File::openToLock(folder_ + "/lock");
  if (held) held->lock(kLockWait);
  for (const QueueState state : kStates) std::ranges::move(list(state), std::back_inserter(all));
  std::ranges::stable_sort(all, {}, &Entry::made);
  return all;
}

Queue::Load Queue::load() const {
  Load load;
  for (const QueueState state : kStates) {
    for (const Entry& entry : list(state)) load = {load.batches + 1, load.bytes + entry.bytes};
  }
  return load;
}

bool Queue::fits(Load load, std::int64_t bytes) const {
  return load.batches < ceiling_.batches && load.bytes + bytes <= ceiling_.bytes;
}

std::optional<std::string> Queue::read(const Entry& entry) const {
  auto file = openEntry(pathOf(entry));
  for (const Entry& place : placesOf(entry)) {
    if (!file) file = openEntry(pathOf(place));
  }
  return file ? contentOf(*file, entry) : std::nullopt;
}

bool Queue::inFlight(const Entry& entry) const {
  // Under the queue's lock, so that no sender takes this probe for another sender.
  const auto held = File::openToLock(folder_ + "/lock");
  if (held) held->lock(kLockWait);
  const auto file = openEntry(pathOf(entry));
  return file ? !file->tryLock() : !pathExists(pathOf(entry));
}

std::optional<Circuit> Queue::circuit() const {
  auto text = readFile(folder_ + "/circuit");
  return text ? std::optional(Circuit::read(std::move(*text))) : std::nullopt;
}

bool Queue::full() const {
  return pathExists(folder_ + "/full");
}

std::optional<LastOutcome> Queue::lastOutcome() const {
  auto text = readFile(folder_ + "/outcome");
  return text ? LastOutcome::read(std::move(*text)) : std::nullopt;
}

bool Queue::move(const Entry& from, const Entry& to) const {
  return pathOf(from) == pathOf(to) ? pathExists(pathOf(to)) : moveFile(pathOf(from), pathOf(to));
}

void Queue::moveAll(QueueState from, QueueState to) const {
  for (const Entry& entry : list(from)) move(entry, entry.moved(to, kBacklogMark));
}

void Queue::publish(const Entry& entry, std::string_view text) const {
  replaceFile(pathOf(entry), text, Durability::Unsynced, folder_ + "/draft");
}

std::optional<Entry> Queue::enqueue(std::deque<LogSlice>& slices, Origin origin, BatchLimits limits) const {
  // The log is read under the lock, so that an erasure either comes first or finds this copy.
  const File held = lock();
  const Load before = load();
  if (origin == Origin::Backfill) limits.bytes = std::min(limits.bytes, ceiling_.bytes - before.bytes);
  if (takesOnlyAlerts_) limits.records = 1;
  // A batch spans no more slices than it has records, bar those that are gone.
  const auto reach = slices.begin() + std::min<Count>(std::ssize(slices), limits.records);
  std::deque<LogSlice> front(slices.begin(), reach);
  const Batch batch = cutBatch(front, limits);

  if (batch.records > 0 && !fits(before, std::ssize(batch.text))) {
    if (origin != Origin::Capture) return std::nullopt;
    if (!full()) replaceFile(folder_ + "/full", std::to_string(batch.text.size()), Durability::Unsynced);
    moveAll(Pending, Held);
    return std::nullopt;
  }
  slices.insert(slices.erase(slices.begin(), reach), front.begin(), front.end());
  if (batch.records == 0) {
    held.unlock();
    return slices.empty() ? std::nullopt : enqueue(slices, origin, limits);
  }

  const Timestamp now = Timestamp::now();
  const bool stopped = pathExists(folder_ + "/circuit") || full();
  const auto outcome = stopped ? std::nullopt : lastOutcome();
  const bool live = !stopped && origin != Origin::Backfill && !(outcome && outcome->backingOff(now));
  // Dated by the alert, so that a backfill cannot put a flag's clearing before the flag.
  Timestamp made = now;
  if (takesOnlyAlerts_)
    forEachBatched(batch.text, [&made](const BatchedRecord& one) { made = one.record.at; });
  Entry entry = Entry::describing(batch, made, stopped ? Held : Pending, live ? kLiveMark : kBacklogMark);
  publish(entry, batch.text);
  return entry;
}

std::optional<Claim> Queue::claim(const Entry& entry) const {
  const auto [pending, held] = placesOf(entry);
  return claimAt({entry, pending, held});
}

std::optional<Claim> Queue::claimLive(const Entry& entry) const {
  return entry.live(Timestamp::now()) ? claimAt({entry}) : std::nullopt;
}

std::optional<Claim> Queue::claimAt(std::initializer_list<Entry> places) const {
  const File locked = lock();
  for (const Entry& place : places) {
    auto file = openEntry(pathOf(place));
    if (!file && !pathExists(pathOf(place))) continue;
    if (file && !file->tryLock()) return std::nullopt;
    auto text = file ? contentOf(*file, place) : std::nullopt;
    Entry marked = text ? place.moved(place.state, kBacklogMark) : place.moved(Quarantine, kCorruptMark);
    move(place, marked);
    if (!text) return std::nullopt;
    return Claim{std::move(marked), std::move(*text), std::move(*file)};
  }
  return std::nullopt;
}

void Queue::sync(std::span<const Claim> claims) const {
  for (const Claim& claim : claims) claim.lock.sync();
  syncFolder(pathOf({.state = Pending}));
}

void Queue::writeState(const std::string& name, const auto& state, Durability durability) const {
  JsonWriter out;
  state.write(out);
  replaceFile(folder_ + "/" + name, out.text() + "\n", durability);
}

void Queue::conclude(std::span<const Claim> claims, const Answer& answer) const {
  if (answer.disposition == Disposition::Pause) {
    pause({answer.code ? answer.code->text() : "remote_delivery_paused",
           Timestamp::now(),
           {},
           answer.circuitId});
  }
  if (answer.disposition == Disposition::Delivered) {
    LogRanges ranges;
    for (const Claim& claim : claims) addRangesOf(claim.text, ranges);
    acknowledged().add(ranges);
  }
  const File held = lock();
  writeState("outcome", LastOutcome::after(lastOutcome(), answer, Timestamp::now()), Durability::Unsynced);
  for (const Claim& claim : claims) {
    for (const Entry& place : placesOf(claim.entry)) {
      if (answer.disposition == Disposition::Delivered && removeFile(pathOf(place))) break;
      if (answer.disposition == Disposition::Reject) move(place, place.moved(Quarantine, answer.cause()));
    }
  }
}

void Queue::pause(const Circuit& cause) const {
  // The circuit comes first: a hook then either sees it, or publishes before the queue is held.
  const File state = File::openFolder(folder_);
  state.lock(kStateLockWait);
  if (!circuit()) writeState("circuit", cause, Durability::Synced);
  tidy();
}

void Queue::resume() const {
  const File state = File::openFolder(folder_);
  state.lock(kStateLockWait);
  {
    const File held = lock();
    moveAll(Held, Pending);
    removeFile(folder_ + "/circuit");
    clearFullIfRoom();
  }
  syncFolder(folder_);
}

void Queue::clearFullIfRoom() const {
  const auto refused = readFile(folder_ + "/full");
  if (!refused) return;
  const Load now = load();
  const auto bytes = std::clamp<std::int64_t>(parseInteger(*refused).value_or(0), 0, kMaxEntryBytes);
  if (now.batches == 0 || fits(now, bytes)) removeFile(folder_ + "/full");
}

void Queue::tidy() const {
  const File held = lock();
  clearFullIfRoom();
  circuit() || full() ? moveAll(Pending, Held) : moveAll(Held, Pending);
}

void Queue::requeue(const Entry& quarantined) const {
  const File held = lock();
  move(quarantined, quarantined.moved(circuit() || full() ? Held : Pending, kBacklogMark));
}

void Queue::discard(const Entry& quarantined) const {
  const File held = lock();
  removeFile(pathOf(quarantined));
  clearFullIfRoom();
}

void Queue::purge(const std::set<Identifier>& logs) const {
  if (!used()) return;
  {
    const File held = lock();
    removeFile(folder_ + "/draft");
    for (const QueueState state : kStates) {
      for (const Entry& entry : list(state)) {
        const auto file = openEntry(pathOf(entry));
        const auto text = file ? contentOf(*file, entry) : std::nullopt;
        const Batch kept =
            withoutLogs(text.value_or(""), [&](const Identifier& log) { return logs.contains(log); });
        if (text && kept.records == entry.records) continue;
        // What a corrupt entry holds cannot be told, so it goes too. Its records count as unqueued either
        // way.
        if (kept.records > 0) publish(Entry::describing(kept, entry.made, state, entry.mark), kept.text);
        removeFile(pathOf(entry));
      }
    }
  }
  for (const Identifier& log : logs) acknowledged().forget(log);
  for (const QueueState state : kStates) {
    if (const std::string folder = pathOf({.state = state}); pathExists(folder)) syncFolder(folder);
  }
}

}  // namespace tacet
