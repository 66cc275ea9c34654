#include "ops/team/holdings.h"

#include "store/json.h"
#include "store/json_writer.h"
#include "store/log.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxLackingRanges = 8;

/// `{"LOG": [[first, last], ...], ...}`
void writeRanges(JsonWriter& out, const LogRanges& logs) {
  out.object([&] {
    for (const auto& [log, ranges] : logs) {
      out.key(log.text()).array(ranges.ranges(), [&out](const SeqRange& range) {
        out.value(std::array{range.first, range.last});
      });
    }
  });
}

std::optional<LogRanges> readRanges(Json object) {
  if (!object.isObject() || object.members().size() > kMaxAskedLogs) return std::nullopt;
  LogRanges logs;
  for (const auto& [name, ranges] : object.members()) {
    const auto log = Identifier::parse(name);
    if (!log || !ranges.isArray()) return std::nullopt;
    Count reached = 0;
    for (const Json range : ranges.items()) {
      const Count first = range.at(0).integer().value_or(0);
      const Count last = range.at(1).integer().value_or(0);
      if (first <= reached || last < first) return std::nullopt;
      logs[*log].add({first, reached = last});
    }
  }
  return logs;
}

/// False if two neighbours do not link.
bool addHeld(const std::string& path, const Identifier& log, RangeSet& held) {
  const auto file = File::openToRead(path);
  if (!file) return true;
  bool linked = true;
  Count last = 0;
  std::optional<Hash> head;
  forEachRecord(LineReader(*file), [&](const Record& record, std::string_view line) {
    if (record.log != log) return;
    held.add({record.seq, record.seq});
    if (record.seq == last + 1 && record.prev != head) linked = false;
    last = record.seq;
    head = leafHash(line);
  });
  return linked;
}

bool isLedgerOf(const Machine& machine, const Identifier& log) {
  const auto file = File::openToRead(machine.layout.ledger());
  const auto last = file ? lastRecord(LineReader(*file)) : std::nullopt;
  return last && last->log == log;
}

}  // namespace

std::string holdingsQuestion(const LogRanges& acknowledged) {
  JsonWriter out;
  out.object([&] { writeRanges(out.key("acknowledged"), acknowledged); });
  return out.take();
}

std::optional<LogRanges> readHoldingsQuestion(std::string body) {
  const auto document = JsonDocument::tryParse(std::move(body));
  return document ? readRanges((*document)["acknowledged"]) : std::nullopt;
}

std::string HoldingsAnswer::text() const {
  JsonWriter out;
  out.object([&] {
    writeRanges(out.key("lacking"), lacking);
    out.field("cosignedSize", cosignedSize)
        .field("restored", restored)
        .field("head", head)
        .field("unconfirmed", unconfirmed);
    out.key("damaged").array(damaged, [&out](const Identifier& log) { out.value(log); });
  });
  return out.take();
}

std::optional<HoldingsAnswer> HoldingsAnswer::parse(std::string body) {
  const auto document = JsonDocument::tryParse(std::move(body));
  const Json root = document ? document->root() : Json();
  auto lacking = readRanges(root["lacking"]);
  const auto size = root["cosignedSize"].integer();
  const auto restored = root["restored"].boolean();
  if (!lacking || !size || !restored) return std::nullopt;
  std::set<Identifier> damaged;
  for (const Json item : root["damaged"].items()) {
    if (const auto log = Identifier::parse(item.text())) damaged.insert(*log);
  }
  return HoldingsAnswer{std::move(*lacking),
                        *size,
                        *restored,
                        std::string(root["head"].text()),
                        root["unconfirmed"].boolean() == true,
                        std::move(damaged)};
}

ReplicaShortfall lackedBy(const Machine& machine, const Identifier& log, const RangeSet& asked) {
  RangeSet held;
  bool linked = true;
  const std::string folder = machine.layout.sessions() + "/" + log.text() + "/";
  for (const std::string& name : listFolder(folder)) {
    if (name.ends_with(".jsonl") && !addHeld(folder + name, log, held)) linked = false;
  }
  if (held.ranges().empty() && isLedgerOf(machine, log)) linked = addHeld(machine.layout.ledger(), log, held);
  RangeSet lacking;
  for (const SeqRange& range : asked.ranges()) {
    for (const SeqRange& hole : held.missing(range)) {
      const bool full = lacking.ranges().size() == kMaxLackingRanges;
      lacking.add({full ? lacking.ranges().back().first : hole.first, hole.last});
    }
  }
  return {std::move(lacking), !linked};
}

}  // namespace tacet
