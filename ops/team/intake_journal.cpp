#include "ops/team/intake_journal.h"

#include <algorithm>
#include <future>
#include <map>
#include <utility>

#include "config/text.h"
#include "ops/team/in_place.h"
#include "ops/team/replica.h"
#include "ops/team/under_way.h"
#include "ops/text/diagnostics.h"
#include "ops/text/wording.h"
#include "store/clock.h"
#include "store/error.h"
#include "store/hex.h"

namespace tacet {
namespace {

/// With fewer appends under way, each log's own sync is the cheaper way.
constexpr int kCrowd = 4;
constexpr std::chrono::seconds kCrowdLasts{1};
/// A longer append has enough records to share its own sync.
constexpr std::size_t kLongestJournaled = 16 << 10;
constexpr std::chrono::seconds kSegmentLife{10};
constexpr std::size_t kSyncsAtOnce = 8;
constexpr std::chrono::minutes kReplayWait{10};

std::string replayLockOf(const Layout& server) {
  return intakeFolder(server) + ".lock";
}

std::string entryPrefix(const Machine& machine, const Identifier& log) {
  return log.text() + " " + machine.tenant.text() + " " + machine.id.text() + " ";
}

void syncLogs(const std::set<std::string>& logs) {
  const std::vector<std::string> paths(logs.begin(), logs.end());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t at = next++; at < paths.size(); at = next++) {
      // One that is gone was erased.
      if (const auto file = File::openToRead(paths[at])) file->sync();
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < kSyncsAtOnce) workers.push_back(std::async(std::launch::async, work));
  for (auto& worker : workers) worker.get();
}

struct JournaledLog {
  std::int64_t offset = LineReader::kWholeFile;
  std::vector<ArrivedRecord> records;
};
/// By tenant, machine and log.
using JournaledLogs = std::map<std::tuple<Identifier, Identifier, Identifier>, JournaledLog>;

/// A line that fails its hash was erased, or cut short before anything was acknowledged for it.
void readEntry(std::string_view line, JournaledLogs& logs) {
  const auto space = line.rfind(' ');
  if (space == std::string_view::npos || Hash::parse(line.substr(space + 1)) != sha256(line.substr(0, space)))
    return;
  line = line.substr(0, space);
  takeUntil(line, ' ');
  const auto tenant = Identifier::parse(takeUntil(line, ' '));
  const auto machine = Identifier::parse(takeUntil(line, ' '));
  const auto offset = parseInteger(takeUntil(line, ' '));
  const auto record = decodeRecord(line);
  if (!tenant || !machine || !offset || !record || !record->session) return;
  JournaledLog& log = logs[{*tenant, *machine, record->log}];
  log.offset = std::clamp<std::int64_t>(*offset, 0, log.offset);
  log.records.push_back({record->log, record->session, record->seq, record->prev, std::string(line)});
}

/// Returns the files that no running server holds, locked.
std::vector<File> readAbandoned(const std::string& folder, JournaledLogs& logs) {
  std::vector<File> left;
  for (const std::string& name : listFolder(folder)) {
    auto file = File::openToLock(folder + name);
    if (!file || !file->tryLock() || !file->linked()) continue;
    LineReader(*file).forwards([&logs](std::string_view line) {
      readEntry(line, logs);
      return true;
    });
    left.push_back(std::move(*file));
  }
  return left;
}

Count lackedBy(const Machine& machine, const JournaledLog& journaled) {
  const ArrivedRecord& first = journaled.records.front();
  const auto file = File::openToRead(replicaLogPath(machine.layout, first.log, first.session.value()));
  if (!file || erasedHere(machine, first.log)) return 0;
  const std::string tail =
      file->read(journaled.offset, std::max<std::int64_t>(0, file->size() - journaled.offset));
  return std::ranges::count_if(journaled.records, [&tail](const ArrivedRecord& record) {
    return !contains(tail, record.line + "\n");
  });
}

}  // namespace

struct IntakeJournal::Group {
  std::string text;
  std::vector<std::string> logs;
  std::promise<void> outcome;
  std::shared_future<void> done = outcome.get_future();
};

struct IntakeJournal::Segment {
  File file;
  std::chrono::steady_clock::time_point begun = timeSource().steadyNow();
  std::set<std::string> logs;
};

std::string intakeFolder(const Layout& server) {
  return server.root() + "/server/intake";
}

IntakeJournal::IntakeJournal(const Layout& server) : folder_(intakeFolder(server)) {
  createMarker(replayLockOf(server));
  replayIntake(server);
}

IntakeJournal::~IntakeJournal() {
  try {
    retire({});
  } catch (const std::exception& error) {
    printError(error.what());
  }
}

void IntakeJournal::secure(const Machine& machine, const Identifier& log, const File& file,
                           std::int64_t offset, std::string_view lines) {
  const UnderWay counted(underWay_);
  const auto now = timeSource().steadyNow();
  if (counted.place() >= kCrowd) crowdedUntil_ = now + kCrowdLasts;
  if (now >= crowdedUntil_.load() || lines.size() > kLongestJournaled) return file.sync();

  const std::string prefix = entryPrefix(machine, log) + std::to_string(offset) + " ";
  std::string text;
  while (!lines.empty()) {
    const std::size_t start = text.size();
    text.append(prefix).append(takeUntil(lines, '\n'));
    const Hash hash = sha256(std::string_view(text).substr(start));
    text.append(" ").append(hash.text()).push_back('\n');
  }
  std::unique_lock lock(gathering_);
  const bool leads = !gathered_;
  if (leads) gathered_ = std::make_shared<Group>();
  const std::shared_ptr<Group> group = gathered_;
  group->logs.push_back(file.path());
  group->text += text;
  lock.unlock();
  if (leads) {
    try {
      commit(*group);
      group->outcome.set_value();
    } catch (const std::exception&) {
      group->outcome.set_exception(std::current_exception());
    }
  }
  group->done.get();
}

/// The group grows for as long as the one before it is being synced.
void IntakeJournal::commit(Group& group) {
  const std::lock_guard writer(writing_);
  {
    const std::lock_guard lock(gathering_);
    gathered_.reset();
  }
  try {
    if (!current_) {
      current_ = std::make_unique<Segment>(Segment{openLocked(folder_ + "/" + randomHex(8), kReplayWait)});
      syncFolder(folder_);
    }
    current_->logs.insert(group.logs.begin(), group.logs.end());
    current_->file.write(group.text);
    current_->file.sync();
  } catch (const std::exception&) {
    // Nothing may follow half a line, or bytes that the disk has refused.
    if (current_) closed_.push_back(std::move(current_));
    throw;
  }
}

void IntakeJournal::retireIfDue() {
  retire(kSegmentLife);
}

void IntakeJournal::retire(std::chrono::seconds age) {
  std::vector<std::unique_ptr<Segment>> segments;
  {
    const std::lock_guard writer(writing_);
    segments.swap(closed_);
    if (current_ && timeSource().steadyNow() - current_->begun >= age)
      segments.push_back(std::move(current_));
  }
  if (segments.empty()) return;
  std::set<std::string> logs;
  for (const auto& segment : segments) logs.merge(segment->logs);
  syncLogs(logs);
  for (const auto& segment : segments) removeFile(segment->file.path());
  syncFolder(folder_);
}

void replayIntake(const Layout& server) {
  const std::string folder = intakeFolder(server) + "/";
  if (!isReadable(folder) || listFolder(folder).empty()) return;
  // Otherwise a file that another command is replaying would pass for a running server's.
  const auto only = File::openToLock(replayLockOf(server));
  if (only) only->lock(kReplayWait);
  JournaledLogs logs;
  const std::vector<File> left = readAbandoned(folder, logs);
  if (left.empty()) return;

  Count restored = 0;
  for (auto& [name, journaled] : logs) {
    const auto& [tenant, id, log] = name;
    const Machine machine{Machine::layoutIn(server, tenant, id), tenant, id};
    if (!pathExists(machine.layout.root())) continue;
    const auto stored = ReplicaWriter(machine).putBack(std::move(journaled.records), journaled.offset);
    for (const LogSlice& slice : stored.added) restored += slice.last - slice.first + 1;
    if (stored.refusal) {
      printError("log " + log.text() + " of machine " + machine.name() +
                 " was changed while the server was down; `tacet flush` on that machine compares it");
    }
  }
  for (const File& file : left) removeFile(file.path());
  syncFolder(folder);
  if (restored > 0)
    printError("put back " + counted(restored, "record") +
               " that the server had acknowledged before it crashed");
}

void requireIntakeInLogs(const Layout& server) {
  const std::string folder = intakeFolder(server) + "/";
  if (!isReadable(folder)) return;
  JournaledLogs logs;
  readAbandoned(folder, logs);
  Count lacked = 0;
  for (const auto& [name, journaled] : logs) {
    const auto& [tenant, id, log] = name;
    lacked += lackedBy({Machine::layoutIn(server, tenant, id), tenant, id}, journaled);
  }
  if (lacked == 0) return;
  throw Error("the server crashed, and its logs lack " + counted(lacked, "record") +
              " that it acknowledged; to put them back, start it, or run any tacet command as the owner of " +
              server.root() + " with that as TACET_DIR");
}

void eraseFromIntake(const Machine& machine, const Identifier& log) {
  const Layout server(parentOf(parentOf(parentOf(machine.layout.root()))));
  const std::string folder = intakeFolder(server) + "/";
  const std::string prefix = entryPrefix(machine, log);
  for (const std::string& name : listFolder(folder)) {
    const auto file = File::openToLock(folder + name);
    if (!file) continue;
    const std::string text = file->read(0, file->size());
    std::size_t at = text.find(prefix);
    if (at == std::string::npos) continue;
    for (; at != std::string::npos; at = text.find(prefix, at + 1)) {
      // Only at a line's start, since another machine's record may hold any text.
      if (at > 0 && text[at - 1] != '\n') continue;
      const std::size_t end = std::min(text.find('\n', at), text.size());
      overwrite(*file, static_cast<std::int64_t>(at), std::string(end - at, ' '));
    }
    file->sync();
  }
}

}  // namespace tacet
