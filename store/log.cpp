#include "store/log.h"

#include <utility>

#include "store/hex.h"
#include "store/log_journal.h"

namespace tacet {
namespace {

constexpr std::chrono::seconds kLockWait{5};
constexpr std::size_t kLogIdBytes = 12;

std::optional<Record> recordAt(const LineReader& lines, std::int64_t offset) {
  std::optional<Record> record;
  lines.forwards(
      [&](std::string_view line) {
        record = decodeRecord(line);
        return false;
      },
      offset);
  return record;
}

Layout storeOfSessionLog(const std::string& path) {
  return Layout(parentOf(parentOf(path)));
}

File openSessionLog(const std::string& path) {
  std::optional<LogChange> change;
  if (!pathExists(path)) change.emplace(storeOfSessionLog(path), path, LogChange::Kind::Making);
  return openLocked(path, kLockWait);
}

}  // namespace

std::int64_t offsetOfRecord(const LineReader& lines, Count seq) {
  std::int64_t low = 0;  // The start of a line that is not after the one sought.
  for (std::int64_t from = 0, to = seq > 1 ? lines.end() : 0; from < to;) {
    const std::int64_t middle = from + (to - from) / 2;
    const std::int64_t start = lines.lineStart(middle);
    const auto record = recordAt(lines, start);
    if (record && record->seq == seq) return start;
    if (record && record->seq < seq) {
      low = start;
      from = middle + 1;
    } else {
      to = start;
    }
  }
  return low;
}

Count forEachRecord(const LineReader& lines, const RecordVisitor& visit, Count firstSeq) {
  Count damaged = 0;
  lines.forwards(
      [&](std::string_view line) {
        const auto record = decodeRecord(line);
        if (!record) ++damaged;
        if (record && record->seq >= firstSeq) visit(*record, line);
        return true;
      },
      offsetOfRecord(lines, firstSeq));
  return damaged;
}

std::optional<Record> firstRecord(const LineReader& lines) {
  return recordAt(lines, 0);
}

std::optional<Record> lastRecord(const LineReader& lines) {
  std::optional<Record> record;
  lines.backwards([&record](std::string_view line) { return !(record = decodeRecord(line)); });
  return record;
}

LogWriter::LogWriter(const std::string& path, std::optional<Identifier> session, Identifier tenant,
                     AppendListener listener)
    : file_(session ? openSessionLog(path) : openLocked(path, kLockWait)),
      next_{.seq = 1, .session = std::move(session), .tenant = std::move(tenant)},
      listener_(std::move(listener)) {
  const LineReader tail(file_);
  end_ = tail.end();
  tornBytes_ = tail.tornBytes();
  // A damaged line keeps its place in the chain, so that `verify` reports it and capture goes on after it.
  std::optional<Record> last;
  tail.backwards([&](std::string_view line) {
    if (!next_.prev) next_.prev = leafHash(line);
    last = decodeRecord(line);
    next_.seq += last ? last->seq : 1;
    return !last;
  });
  next_.log = last ? last->log : Identifier::of(randomHex(kLogIdBytes));
}

void LogWriter::open(const LogOpened& header, Timestamp at) {
  const Body body = header;
  write({&body, 1}, at);
}

void LogWriter::append(std::span<const Body> bodies, Timestamp at) {
  if (tornBytes_ == 0) return write(bodies, at);
  std::vector<Body> withGap{Gap{.bytes = tornBytes_, .reason = GapReason::TornTail}};
  withGap.insert(withGap.end(), bodies.begin(), bodies.end());
  write(withGap, at);
  tornBytes_ = 0;
}

void LogWriter::write(std::span<const Body> bodies, Timestamp at) {
  std::string text;
  next_.at = at;
  for (const Body& body : bodies) {
    next_.body = body;
    const std::string line = encodeRecord(next_);
    next_.prev = leafHash(line);
    ++next_.seq;
    text.append(line).push_back('\n');
  }
  std::optional<LogChange> change;
  if (next_.session && !text.empty())
    change.emplace(storeOfSessionLog(file_.path()), file_.path(), LogChange::Kind::Writing);
  if (tornBytes_ > 0) {
    file_.replaceTail(end_, text);
  } else {
    file_.write(text);
  }
  change.reset();
  const std::int64_t start = std::exchange(end_, end_ + std::ssize(text));
  file_.sync();
  if (listener_ && !bodies.empty())
    listener_({file_.path(), id(), next_.seq - std::ssize(bodies), length(), start});
}

}  // namespace tacet
