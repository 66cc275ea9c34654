#include "spool/send/queue_summary.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "spool/inbox.h"
#include "spool/send/alerts.h"
#include "store/machine.h"

namespace tacet {
namespace {

struct DatedSlice {
  Timestamp started;
  LogSlice slice;
};

/// A backup may bring such a log back, and it must not be sent.
std::set<Identifier> erasedLogs(const Layout& layout) {
  std::set<Identifier> logs;
  const auto note = [&logs](std::string_view line) {
    const auto record = hasAction(line, SessionErased::kAction) ? decodeRecord(line) : std::nullopt;
    if (const auto* erased = record ? record->as<SessionErased>() : nullptr) logs.insert(erased->logId);
    return true;
  };
  if (const auto ledger = File::openToRead(layout.ledger())) LineReader(*ledger).forwards(note);
  return logs;
}

std::optional<DatedSlice> sliceOf(const std::string& path, const std::optional<Provenance>& from,
                                  std::optional<Timestamp> since) {
  const auto file = File::openToRead(path);
  if (!file) return std::nullopt;
  const LineReader lines(*file);
  const auto last = lastRecord(lines);
  if (!last || last->at < since) return std::nullopt;
  DatedSlice dated{last->at, {path, last->log, 1, last->seq, {}, from}};
  lines.forwards([&](std::string_view line) {
    const auto record = decodeRecord(line);
    if (!record || record->at < since) return true;
    dated.started = record->at;
    if (since) dated.slice.first = record->seq;
    return false;
  });
  return dated;
}

/// The parts of `wanted` that a backfill can copy. A replica lacks what has not arrived. A store's own log
/// lacks only damaged lines, and a backfill leaves those at the start of a gap, so a gap that starts well is
/// not read.
RangeSet readableOf(const LineReader& lines, const LogSlice& slice, SeqRange wanted) {
  RangeSet readable;
  lines.forwards(
      [&](std::string_view line) {
        const auto record = decodeRecord(line);
        if (!record || record->log != slice.log || record->seq < wanted.first) return true;
        if (record->seq > wanted.last) return false;
        const Count last = !slice.from && record->seq == wanted.first ? wanted.last : record->seq;
        readable.add({record->seq, last});
        return last < wanted.last;
      },
      offsetOfRecord(lines, wanted.first));
  return readable;
}

std::deque<LogSlice> storedAlerts(const Layout& layout, std::optional<Timestamp> since) {
  std::deque<LogSlice> slices;
  forEachAlert(layout, 0, [&](const Record& record, const AlertRaised& alert, const LogSlice& slice) {
    if (isSent(alert) && record.at >= since) slices.push_back(slice);
  });
  return slices;
}

void addGaps(const LogSlice& slice, const std::vector<SeqRange>& gaps, QueueSummary& summary) {
  const auto file = gaps.empty() ? std::nullopt : File::openToRead(slice.path);
  if (!file) return;
  const LineReader lines(*file);
  for (const SeqRange& gap : gaps) {
    const RangeSet readable = readableOf(lines, slice, gap);
    Count lacking = gap.size();
    for (const SeqRange& range : readable.ranges()) {
      summary.unqueued.push_back({slice.path, slice.log, range.first, range.last, {}, slice.from});
      lacking -= range.size();
    }
    if (!slice.from) summary.damagedRecords += lacking;
  }
}

}  // namespace

std::deque<LogSlice> storedRecords(const Layout& layout, const Queue& queue, std::optional<Timestamp> since) {
  if (queue.takesOnlyAlerts()) return storedAlerts(layout, since);
  const std::set<Identifier> erased = erasedLogs(layout);
  std::vector<DatedSlice> sessions;
  for (const SessionFile& file : queue.takesMachines() ? listAllSessions(layout) : layout.listSessions()) {
    auto dated = sliceOf(file.path, file.from, since);
    if (dated && !erased.contains(dated->slice.log)) sessions.push_back(std::move(*dated));
  }
  std::ranges::stable_sort(sessions, {}, &DatedSlice::started);
  std::deque<LogSlice> slices;
  if (auto ledger = sliceOf(layout.ledger(), {}, since)) slices.push_back(std::move(ledger->slice));
  for (const Machine& machine : queue.takesMachines() ? listMachines(layout) : std::vector<Machine>()) {
    if (auto ledger = sliceOf(machine.layout.ledger(), machine.provenance(), since))
      slices.push_back(std::move(ledger->slice));
  }
  for (DatedSlice& dated : sessions) slices.push_back(std::move(dated.slice));
  return slices;
}

QueueSummary::Share QueueSummary::total() const {
  Share sum;
  for (const Share& share : shares) sum = {sum.batches + share.batches, sum.bytes + share.bytes};
  return sum;
}

Count QueueSummary::queueableRecords() const {
  Count records = 0;
  for (const LogSlice& slice : unqueued) records += slice.last - slice.first + 1;
  return records;
}

QueueSummary summarizeQueue(const Layout& layout, const Queue& queue, std::optional<Timestamp> since) {
  // In the order that a record moves, so that one that moves meanwhile is still seen.
  const std::deque<LogSlice> stored = storedRecords(layout, queue, since);
  awaitHandedOver(layout);
  QueueSummary result;
  LogRanges covered;
  for (const Entry& entry : queue.entries()) {
    struct stat status {};
    QueueSummary::Share& share = result.shares.at(static_cast<std::size_t>(entry.state));
    ++share.batches;
    share.bytes += ::stat(queue.pathOf(entry).c_str(), &status) == 0 ? status.st_size : entry.bytes;
    if (const auto text = queue.read(entry)) addRangesOf(*text, covered);
    if (entry.state == QueueState::Quarantine) continue;
    if (!result.oldest) result.oldest = entry.made;
    if (!entry.live(Timestamp::now()) && !queue.inFlight(entry)) ++result.backlog;
  }
  const Identifier* previous = nullptr;
  for (const LogSlice& slice : stored) {
    RangeSet& ranges = covered[slice.log];
    if (previous == nullptr || *previous != slice.log) ranges.add(queue.acknowledged().of(slice.log));
    previous = &slice.log;
    addGaps(slice, ranges.missing({slice.first, slice.last}), result);
  }
  return result;
}

}  // namespace tacet
