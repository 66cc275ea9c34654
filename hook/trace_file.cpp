#include "hook/trace_file.h"

#include "config/text.h"
#include "hook/trace.h"
#include "store/json.h"

namespace tacet {
namespace {

/// Where to take the trace up again. A record can give several lines, and a crash can fall between them.
struct Resumption {
  TraceState state;
  Count lastRecord = 0;
  std::size_t linesOfLastRecord = 0;
};

Resumption findResumption(const LineReader& trace, const Identifier& log) {
  Resumption found;
  trace.backwards([&](std::string_view line) {
    const auto entry = JsonDocument::tryParse(std::string(line));
    const auto seq = entry ? (*entry)["seq"].integer() : std::nullopt;
    if (!seq) return true;
    found.state.nextSeq = std::max(found.state.nextSeq, *seq + 1);
    const Json record = (*entry)["record"];
    const Count recordSeq = record["seq"].integer().value_or(0);
    if (record["log"].text() != log.text() || recordSeq < found.lastRecord) return false;
    found.lastRecord = recordSeq;
    ++found.linesOfLastRecord;
    return true;
  });
  return found;
}

std::optional<Timestamp> unfinishedRunStart(const LineReader& trace) {
  std::optional<Timestamp> start;
  trace.backwards([&](std::string_view line) {
    if (!contains(line, R"("type":"run_)")) return true;
    const auto entry = JsonDocument::tryParse(std::string(line));
    if (entry && (*entry)["type"].text() == "run_started") start = Timestamp::parse((*entry)["ts"].text());
    return !entry;
  });
  return start;
}

}  // namespace

void updateTrace(const LogWriter& log, const Identifier& session, const std::string& folder,
                 const std::string& specName) {
  const std::string path = folder + "/" + runIdOf(session) + ".jsonl";
  const auto existing = File::openToRead(path);
  const auto trace = existing ? std::optional(LineReader(*existing)) : std::nullopt;
  Resumption from = trace ? findResumption(*trace, log.id()) : Resumption{};

  std::string text;
  bool runKnown = !trace;
  const auto derive = [&](const Record& record, std::string_view /*line*/) {
    const bool resumed = record.seq == from.lastRecord;
    if (!isTraced(record.body) || (resumed && record.as<CapabilitiesListed>() == nullptr)) return;
    if (record.as<SessionEnded>() != nullptr && !runKnown)
      from.state.runStartedAt = unfinishedRunStart(*trace);
    runKnown = runKnown || record.as<SessionEnded>() != nullptr || record.as<SessionStarted>() != nullptr;

    const std::size_t written = resumed ? from.linesOfLastRecord : 0;
    from.state.nextSeq -= static_cast<Count>(written);
    const auto lines = traceLines(record, specName, from.state);
    for (std::size_t i = written; i < lines.size(); ++i) text.append(lines[i]).push_back('\n');
  };
  forEachRecord(log.lines(), derive, from.lastRecord);

  if (text.empty()) return;
  const File file = File::openToAppend(path);
  if (trace && trace->tornBytes() > 0) {
    file.replaceTail(trace->end(), text);
  } else {
    file.write(text);
  }
}

}  // namespace tacet
