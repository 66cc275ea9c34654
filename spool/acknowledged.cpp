#include "spool/acknowledged.h"

#include "config/text.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kAcknowledgedLockWait{30};

}  // namespace

RangeSet Acknowledged::of(const Identifier& log) const {
  RangeSet ranges;
  const std::string text = readFile(folder_ + "/" + log.text()).value_or("");
  for (std::string_view line : split(text, '\n')) {
    const auto first = parseInteger(takeUntil(line, ' '));
    const auto last = parseInteger(trimmed(line));
    if (first >= 1 && last >= first && last < Count{1} << 53) ranges.add({*first, *last});
  }
  return ranges;
}

LogRanges Acknowledged::all() const {
  LogRanges logs;
  for (const std::string& name : listFolder(folder_)) {
    const auto log = name.ends_with(".tmp") ? std::nullopt : Identifier::parse(name);
    if (RangeSet ranges = log ? of(*log) : RangeSet(); !ranges.ranges().empty())
      logs[*log] = std::move(ranges);
  }
  return logs;
}

void Acknowledged::add(const LogRanges& delivered) const {
  const File folder = File::openFolder(folder_);
  folder.lock(kAcknowledgedLockWait);
  for (const auto& [log, added] : delivered) {
    RangeSet ranges = of(log);
    ranges.add(added);
    write(log, ranges);
  }
}

void Acknowledged::remove(const LogRanges& lost) const {
  const File folder = File::openFolder(folder_);
  folder.lock(kAcknowledgedLockWait);
  for (const auto& [log, gone] : lost) {
    const RangeSet before = of(log);
    RangeSet left;
    for (const SeqRange& range : before.ranges()) {
      for (const SeqRange& kept : gone.missing(range)) left.add(kept);
    }
    write(log, left);
  }
}

void Acknowledged::forget(const Identifier& log) const {
  removeFile(folder_ + "/" + log.text());
}

void Acknowledged::forgetFrom(const Identifier& log, Count seq) const {
  const File folder = File::openFolder(folder_);
  folder.lock(kAcknowledgedLockWait);
  RangeSet ranges = of(log);
  if (ranges.ranges().empty()) return;
  ranges.dropFrom(seq);
  write(log, ranges);
}

void Acknowledged::write(const Identifier& log, const RangeSet& ranges) const {
  std::string text;
  for (const auto [first, last] : ranges.ranges()) {
    text.append(std::to_string(first)).append(" ").append(std::to_string(last)).append("\n");
  }
  replaceFile(folder_ + "/" + log.text(), text, Durability::Synced);
}

}  // namespace tacet
