// Clients keep adding ways to turn hooks off, so the proof that recording works is that their transcripts
// have evidence.

#include <sys/stat.h>

#include <algorithm>

#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/custody/reconcile/reconciler.h"
#include "ops/doctor/checks.h"
#include "ops/team/arrival.h"
#include "ops/text/errors.h"
#include "ops/text/wording.h"
#include "store/hex.h"
#include "store/keys.h"
#include "store/platform.h"

namespace tacet {
namespace {

/// A client writes a long response down some time after the hook that came before it.
constexpr std::int64_t kLongestLagMs = 600'000;

/// Now, if there was none.
Timestamp lastInstall(const Layout& layout, Runtime runtime) {
  std::optional<Timestamp> at;
  if (const auto ledger =
          File::openToRead(pathExists(layout.ledger()) ? layout.ledger() : layout.installs())) {
    LineReader(*ledger).backwards([&](std::string_view line) {
      const auto record = contains(line, HooksChanged::kAction) ? decodeRecord(line) : std::nullopt;
      const auto* changed = record ? record->as<HooksChanged>() : nullptr;
      if (changed != nullptr && changed->registered && changed->runtime == runtime) at = record->at;
      return !at;
    });
  }
  return at.value_or(Timestamp::now());
}

/// Since when the hook should have run in a folder, if it should. The last install may have been in another
/// file, so a file that is older counts from its own time.
std::optional<Timestamp> registeredAt(const ClientHealth& health, const std::string& folder,
                                      Timestamp installed) {
  std::optional<Timestamp> since;
  for (const SettingsSource& source : health.registering) {
    if (source.scope == SettingsScope::Project &&
        !(resolvedPath(folder) + "/").starts_with(parentOf(parentOf(source.path)) + "/"))
      continue;
    since = since.value_or(installed);
    if (struct stat status{}; ::stat(source.path.c_str(), &status) == 0)
      since = std::min(*since, Timestamp{modifiedNanoseconds(status) / 1'000'000});
  }
  // A wrong clock must not put off the time from which evidence is due.
  return since && isAhead(*since, Timestamp::now()) ? Timestamp() : since;
}

/// The account whose folder holds the transcript, or else its client's first. Null if that client is not
/// judged.
const ClientHealth* accountOf(const Source& transcript, std::span<const ClientHealth> accounts) {
  const std::string path = resolvedPath(transcript.path);
  const ClientHealth* found = nullptr;
  for (const ClientHealth& health : accounts) {
    if (health.client->runtime == transcript.adapter->runtime &&
        (found == nullptr || path.starts_with(health.folder + "/")))
      found = &health;
  }
  return found;
}

/// Sessions of one kind, and the one that worked last.
struct Unrecorded {
  Count count = 0;
  Timestamp last;
  std::string id;

  void add(const Transcript& transcript, Timestamp at) {
    ++count;
    if (at >= last) id = transcript.sessionId();
    last = std::max(last, at);
  }
  std::string told(const ClientHealth& health, const std::string& fault) const {
    return counted(count, std::string(clientOf(health.client->runtime).title) + " session") + " " + fault +
           "; the latest is " + abbreviated(id) + ", at " + formatTime(last) + " UTC";
  }
};

class TranscriptCheck {
 public:
  explicit TranscriptCheck(const Settings& settings)
      : store_(settings),
        found_(discover(settings)),
        reconciler_(store_, RecoveredBy::Reconcile, found_.roots) {}

  const std::vector<std::string>& unread() const { return found_.problems; }

  void run(const ClientHealth& health, std::span<const ClientHealth> accounts, Findings& findings) {
    const Timestamp weekAgo{Timestamp::now().ms - kRecentMs};
    const Timestamp installed = lastInstall(store_.layout(), health.client->runtime);
    Unrecorded missed;
    Unrecorded stopped;
    Unrecorded unregistered;
    Count recorded = 0;
    for (const Transcript& transcript : found_.transcripts) {
      if (transcript.modifiedAt() < weekAgo || accountOf(transcript.main(), accounts) != &health) continue;
      const auto expected = registeredAt(health, transcript.main().cwd, installed);
      const auto logged = lastRecordOf(transcript);
      const Timestamp from =
          std::max({weekAgo, expected.value_or(weekAgo), Timestamp{logged ? logged->ms + kLongestLagMs : 0}});
      // What was recorded under a clock that ran ahead says nothing of the past week.
      if (logged && isAhead(*logged, Timestamp::now())) continue;
      const auto last = transcript.modifiedAt() >= from ? lastWork(transcript) : std::nullopt;
      if (last && *last >= from) {
        Unrecorded& kind = logged ? stopped : missed;
        (expected ? kind : unregistered).add(transcript, *last);
      } else if (logged) {
        ++recorded;
      }
    }
    const std::string restart =
        "Mend any other problem here, and restart the client without options that turn hooks off. ";
    if (missed.count > 0) {
      findings.push_back({"transcripts", Health::Problem, missed.told(health, "left no evidence"),
                          restart + "Then `tacet import` takes in what was missed."});
    }
    if (stopped.count > 0) {
      findings.push_back({"transcripts", Health::Problem,
                          stopped.told(health, "went on after the evidence stopped"),
                          restart + "Then `tacet audit` takes in what was missed."});
    }
    if (unregistered.count > 0) {
      findings.push_back(
          {"transcripts", Health::Warning,
           unregistered.told(health, "ran unrecorded, where the hook is not known to be registered"),
           "Run " + installCommandFor(health.client) + " to record every project."});
    }
    if (recorded > 0 && missed.count + stopped.count + unregistered.count == 0) {
      findings.push_back(
          {"transcripts", Health::Ok,
           "there is evidence of " +
               counted(recorded, std::string(clientOf(health.client->runtime).title) + " session") +
               " of the past week"});
    }
  }

 private:
  std::optional<Timestamp> lastRecordOf(const Transcript& transcript) const {
    const auto log =
        File::openToRead(store_.layout().sessionLog(store_.linkKey().identifier(transcript.sessionId())));
    const auto record = log ? lastRecord(LineReader(*log)) : std::nullopt;
    return record ? std::optional(record->at) : std::nullopt;
  }

  std::optional<Timestamp> lastWork(const Transcript& transcript) {
    std::optional<Timestamp> last;
    attempted(found_.problems, [&] { last = reconciler_.lastWork(transcript); });
    return last;
  }

  Store store_;
  Discovery found_;
  Reconciler reconciler_;
};

}  // namespace

void checkTranscripts(Settings settings, std::span<const ClientHealth> clients, Findings& findings) {
  // Opening a store would make its key. One that has none has no evidence, under any key.
  if (knownLinkKeys(Layout(settings.dir), settings).empty()) settings.sharedLinkKey = randomHex(32);
  TranscriptCheck check(settings);
  for (const ClientHealth& health : clients) check.run(health, clients, findings);
  if (const auto& unread = check.unread(); !unread.empty()) {
    findings.push_back({"transcripts", Health::Warning,
                        counted(std::ssize(unread), "file or folder", "files or folders") +
                            " could not be checked: " + unread.front(),
                        "`tacet audit` names them all."});
  }
}

}  // namespace tacet
