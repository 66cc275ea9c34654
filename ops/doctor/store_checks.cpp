#include <unistd.h>

#include <filesystem>
#include <map>

#include "hook/policy.h"
#include "ops/doctor/checks.h"
#include "ops/query/delivery_status.h"
#include "ops/query/finding.h"
#include "ops/query/record_text.h"
#include "ops/team/arrival.h"
#include "store/ownership.h"

namespace tacet {
namespace {

namespace fs = std::filesystem;

struct RecentActivity {
  std::optional<Timestamp> last;
  std::map<GapReason, Count> recentGaps;
};

/// Reads back only as far as the past week reaches. Returns the time of the last record that is not dated in
/// the future.
std::optional<Timestamp> countRecentGaps(const std::string& path, Timestamp now, RecentActivity& activity) {
  std::optional<Timestamp> last;
  const auto file = File::openToRead(path);
  if (!file) return last;
  LineReader(*file).backwards([&](std::string_view line) {
    const auto record = decodeRecord(line);
    if (!record || isAhead(record->at, now)) return true;
    if (!last) last = record->at;
    if (now.ms - record->at.ms > kRecentMs) return false;
    if (const auto* gap = record->as<Gap>(); gap != nullptr && !isRoutine(gap->reason))
      ++activity.recentGaps[gap->reason];
    return true;
  });
  return last;
}

std::string remedyFor(GapReason reason) {
  if (reason == GapReason::ScanTimedOut) return "Raise scan_timeout_ms, or have git ignore generated files.";
  if (reason == GapReason::StartNotSeen) return "Nothing, if the hook was installed during that session.";
  if (reason == GapReason::LinkKeyLost)
    return "Restore the old key to another file, and name that in link_key_file.";
  return "`tacet sessions` shows which sessions have gaps, and `tacet show` where they are.";
}

}  // namespace

void checkSettings(const Settings& settings, Findings& findings) {
  for (const SettingOrigin& given : settings.origins) {
    findings.push_back({"settings", Health::Ok, given.key + " = " + given.value + ", from " + given.origin});
  }
  if (settings.origins.empty() && settings.problems.empty())
    findings.push_back({"settings", Health::Ok, "all are at their defaults"});
  for (const SettingProblem& problem : settings.problems) {
    const bool delivery = problem.area == SettingProblem::Area::Delivery;
    findings.push_back({"settings", Health::Problem, problem.message,
                        delivery ? "Correct it. Until then delivery is off." : "Correct or remove it."});
  }
  if (std::vector<std::string> faults; !attempted(faults, [&] { loadPolicy(settings); })) {
    findings.push_back({"policy", Health::Problem, faults.front(),
                        "Correct it. Until then calls are recorded with their reasons, but without labels."});
  } else if (!settings.policyFile.empty()) {
    findings.push_back({"policy", Health::Ok, settings.policyFile + " is a valid policy"});
  }
  if (!settings.activeTargets().empty() && settings.actorId == kDefaultActorId) {
    findings.push_back({"actor", Health::Warning,
                        "evidence is delivered under the default actor_id, which names nobody",
                        "Set TACET_ACTOR_ID to your id, or to {user} for your login name."});
  }
}

void checkPermissions(const Layout& layout, Findings& findings) {
  const std::string& root = layout.root();
  std::string nearest = root;
  while (!pathExists(nearest)) nearest = parentOf(nearest);
  if (!fs::is_directory(nearest) || ::access(nearest.c_str(), R_OK | W_OK | X_OK) != 0) {
    findings.push_back({"permissions", Health::Problem,
                        "cannot write to " + nearest + ", so nothing is recorded",
                        "Make it a folder of your own, or set TACET_DIR to another."});
    return;
  }
  if (nearest != root) {
    findings.push_back({"permissions", Health::Ok, "the store will be made at " + root});
    return;
  }
  if (const auto unusable = firstUnusableFile(layout)) {
    findings.push_back({"permissions", Health::Problem,
                        "cannot use " + *unusable + ", so evidence may be lost",
                        "If root made it, run `sudo chown -R " + std::to_string(::geteuid()) + "` on " +
                            root + ". Otherwise run `chmod -R u+rwX` on that."});
    return;
  }
  if (const auto owner = foreignOwner(layout)) {
    findings.push_back(
        {"permissions", Health::Warning, root + " is another user's, so root can only read it",
         "Run `tacet doctor` as user " + std::to_string(owner->user) + ", whose settings may differ."});
    return;
  }
  const auto shared = [](const fs::file_status& status) {
    return (status.permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none;
  };
  std::optional<std::string> exposed;
  for (const std::string& path :
       {layout.linkKey(), layout.ledger(), layout.keys(), layout.sessions(), root}) {
    if (pathExists(path) && shared(fs::status(path))) exposed = path;
  }
  if (exposed) {
    findings.push_back({"permissions", Health::Warning, *exposed + " is open to other users",
                        "Run `chmod -R go-rwx` on " + root + "."});
  } else {
    findings.push_back({"permissions", Health::Ok, root + " is writable, and private"});
  }
}

void checkCapture(const Layout& layout, Findings& findings) {
  const Timestamp now = Timestamp::now();
  RecentActivity activity;
  countRecentGaps(layout.ledger(), now, activity);
  for (const SessionFile& file : layout.listSessions()) {
    activity.last = std::max(activity.last, countRecentGaps(file.path, now, activity));
  }

  const std::string check = "Start a new session of the client, without --bare, and look again.";
  if (!activity.last) {
    findings.push_back({"last capture", Health::Warning,
                        layout.listSessions().empty() ? "no session has been recorded yet"
                                                      : "no session bears a time in the past",
                        check});
  } else {
    const std::int64_t age = std::max<std::int64_t>(0, now.ms - activity.last->ms);
    findings.push_back({"last capture", age > kRecentMs ? Health::Warning : Health::Ok,
                        formatTime(*activity.last) + " UTC, " + formatDuration(age) + " ago",
                        age > kRecentMs ? check : ""});
  }
  for (const auto& [reason, count] : activity.recentGaps) {
    findings.push_back({"gaps", Health::Warning,
                        counted(count, "gap") + " in the past week, " + describeGap({.reason = reason}),
                        remedyFor(reason)});
  }
  if (activity.recentGaps.empty()) findings.push_back({"gaps", Health::Ok, "none in the past week"});
}

void checkDelivery(const Settings& settings, Findings& findings) {
  auto targets = settings.activeTargets();
  if (!settings.webhook.configured && !settings.webhook.url.empty()) targets.push_back(&settings.webhook);
  for (const TargetSettings* target : targets) {
    const DeliveryStatus status(settings, *target);
    for (const auto& concern : status.concerns) {
      const Health health = concern.lasting ? Health::Problem : Health::Warning;
      findings.push_back({"delivery", health, target->name + ": " + concern.message, concern.remedy});
    }
    if (status.concerns.empty())
      findings.push_back({"delivery", Health::Ok, target->name + " is up to date"});
  }
}

}  // namespace tacet
