#include "ops/ui/trace_server.h"

#include <utility>

#include "config/text.h"
#include "ops/query/scope.h"
#include "ops/query/session_lookup.h"
#include "ops/text/wording.h"
#include "store/json_writer.h"
#include "store/log.h"
#include "store/machine.h"

namespace tacet {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kHeartbeat{15};

/// An event has no name, since a browser passes on only the names that the page asked for.
std::string frameOf(std::optional<Count> seq, const std::string& line) {
  if (!seq) return "event: ccg.unparsed\ndata: " + line + "\n\n";
  return "id: " + std::to_string(*seq) + "\ndata: " + line + "\n\n";
}

}  // namespace

bool TraceFollower::advance(const std::string& path, const std::string& specName, const Visitor& visit) {
  const auto file = File::openToRead(path);
  if (!file) return false;
  const LineReader lines(*file);
  if (const auto first = firstRecord(lines)) {
    if (log_ && log_ != first->log) return false;
    log_ = first->log;
  }
  if (std::exchange(size_, lines.end()) == lines.end()) return true;
  const auto derive = [&](const Record& record, std::string_view /*line*/) {
    if (record.seq > nextRecord_) {
      JsonWriter out;
      out.object([&] {
        out.field("reason", "these records are damaged or have not arrived")
            .field("first", nextRecord_)
            .field("last", record.seq - 1);
      });
      visit(std::nullopt, out.text(), record.at);
    }
    nextRecord_ = record.seq + 1;
    Count seq = state_.nextSeq;
    for (const std::string& line : traceLines(record, specName, state_)) visit(seq++, line, record.at);
  };
  forEachRecord(lines, derive, nextRecord_);
  return true;
}

std::map<std::string, SessionFile, std::less<>> TraceServer::filesByRun() const {
  std::map<std::string, SessionFile, std::less<>> files;
  for (const SessionFile& file : listReadableSessions(layout_)) {
    // On a server, several logs may claim one session.
    const std::string id = runIdOf(file.id);
    if (!files.emplace(id, file).second)
      files.emplace(id + "-" + sha256(file.path).text().substr(0, 8), file);
  }
  return files;
}

WebReply TraceServer::list() {
  const std::lock_guard lock(mutex_);
  std::map<std::string, Run> known = std::exchange(runs_, {});
  std::vector<std::pair<std::string, const Run*>> listed;
  for (const auto& [id, file] : filesByRun()) {
    Run& run = runs_[file.path] = std::move(known[file.path]);
    const auto count = [&run](std::optional<Count> seq, const std::string& line, Timestamp at) {
      if (!seq) return;
      run.bytes += std::ssize(line) + 1;
      run.modifiedAt = at;
    };
    if (!run.follower.advance(file.path, specName_, count))
      (run = {}).follower.advance(file.path, specName_, count);
    if (run.bytes > 0) listed.emplace_back(id, &run);
  }
  std::ranges::stable_sort(listed, std::greater(),
                           [](const auto& entry) { return entry.second->modifiedAt; });
  return {200, jsonObject([&](JsonWriter& out) {
            out.field("dir", currentScope() == nullptr ? layout_.runs() : "")
                .key("runs")
                .objects(listed, [&out](const auto& entry) {
                  out.field("id", entry.first)
                      .field("bytes", entry.second->bytes)
                      .field("modifiedAt", entry.second->modifiedAt);
                });
          })};
}

WebReply TraceServer::events(std::string_view id, std::string_view lastEventId) const {
  const auto files = filesByRun();
  const auto found = files.find(id);
  if (found == files.end())
    return WebReply::refusal(404, "no_such_run", "there is no such run; GET /runs lists them");
  const auto seen = parseInteger(trimmed(lastEventId));

  auto stream = [path = found->second.path, name = specName_, seen = seen.value_or(-1),
                 follower = TraceFollower(), passed = Count{-1},
                 quietUntil = Clock::time_point()]() mutable -> std::optional<std::string> {
    std::string frames;
    const auto send = [&](std::optional<Count> seq, const std::string& line, Timestamp /*at*/) {
      if (passed >= seen) frames += frameOf(seq, line);
      passed = seq.value_or(passed);
    };
    if (!follower.advance(path, name, send)) return std::nullopt;
    if (frames.empty() && Clock::now() >= quietUntil) frames = ":\n\n";
    if (!frames.empty()) quietUntil = Clock::now() + kHeartbeat;
    return frames;
  };
  return {.contentType = "text/event-stream", .stream = std::move(stream)};
}

}  // namespace tacet
