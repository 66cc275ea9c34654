#include "ops/server/lookout.h"

#include <atomic>

#include "ops/query/index/index.h"
#include "ops/query/policy_findings.h"
#include "ops/server/alert_sender.h"
#include "ops/server/metrics_page.h"
#include "ops/server/paced_look.h"
#include "ops/team/alert_history.h"
#include "ops/team/fleet.h"
#include "store/keys.h"

namespace tacet {
namespace {

/// A machine that was heard from within this time may still be delivering.
constexpr std::int64_t kDeliveryGraceMs = 3'600'000;

AlertRaised alertFor(const PolicyFinding& finding) {
  const auto& from = finding.session.from;
  return {.actorId = finding.actorId,
          .count = std::max<Count>(finding.count, 1),
          .findingId = finding.id,
          .kind = AlertKind::Finding,
          .machineId = from ? std::optional(from->machine) : std::nullopt,
          .rule = Identifier::of(nameOf(finding.rule)),
          .sessionId = finding.session.id,
          .subject = finding.subject,
          .tenantId = from ? std::optional(from->tenant) : std::nullopt};
}

AlertRaised serverFlag(std::string_view name) {
  return {.kind = AlertKind::Flag, .subject = Identifier::of(name)};
}

std::vector<AlertRaised> flagsIn(const Fleet& fleet) {
  std::vector<AlertRaised> flags;
  for (const Fault fault : fleet.serverFaults) flags.push_back(serverFlag(nameOf(fault)));
  for (const MachineStatus& one : fleet.machines) {
    for (const std::string& name : one.flags) {
      flags.push_back({.actorId = one.machine.actor,
                       .kind = AlertKind::Flag,
                       .machineId = one.machine.id,
                       .subject = Identifier::of(name),
                       .tenantId = one.machine.tenant});
    }
  }
  return flags;
}

}  // namespace

class Lookout::Work {
 public:
  Work(const Settings& settings, ServerLedger& ledger)
      : settings_(settings),
        layout_(settings.dir),
        ledger_(ledger),
        policy_(loadPolicy(settings)),
        history_(layout_),
        sender_(settings.webhook.active ? std::make_unique<AlertSender>(settings) : nullptr),
        ticker_([this] { tick(); }) {}

  void noteArrival() { ++arrivals_; }

  std::string metrics() const {
    const std::lock_guard lock(publishing_);
    return metrics_;
  }

 private:
  void tick() {
    const FileStamp policy = stampOfFile(settings_.policyFile);
    const FileStamp ledger = stampOfFile(layout_.ledger());
    const Count arrivals = arrivals_;
    bool looked = policyLook_.runIfDue({0, {}, policy}, [this] { policy_ = loadPolicy(settings_); });
    looked |= findingsLook_.runIfDue({arrivals, ledger, policy}, [this] { lookForFindings(); });
    looked |= fleetLook_.runIfDue({arrivals, ledger, {}}, [this] { lookAtFleet(); });
    if (!looked) return;

    Sightings seen{.allFlags = fleetFlags_.has_value()};
    if (fleetFlags_) seen.flags = *fleetFlags_;
    if (policyLook_.failed()) seen.flags.push_back(serverFlag("bad_policy"));
    if (findingsLook_.failed() || fleetLook_.failed()) seen.flags.push_back(serverFlag("look_failed"));
    if (findings_) seen.findings = *findings_;
    seen.reviews = reviews_;
    try {
      if (sender_) raise(seen);
    } catch (const std::exception&) {
      seen.flags.push_back(serverFlag("alerts_not_entered"));
      publish(seen);
      throw;
    }
    publish(seen);
  }

  void lookForFindings() {
    // Opened for each look, so that the server keeps no hold on an index that an erasure deletes.
    Index index(layout_);
    const PolicyFindings found = findingsUnder(policy_, index, {}, knownLinkKeys(layout_, settings_));
    std::vector<AlertRaised> open;
    reviews_.clear();
    for (const PolicyFinding& finding : found.findings) {
      if (finding.review) continue;
      open.push_back(alertFor(finding));
      if (finding.reviewedCount) reviews_[finding.id] = finding.reviewSeq;
    }
    findings_ = std::move(open);
    lacksEvidence_ = found.missing.failsAList();
  }

  void lookAtFleet() {
    const Timestamp now = Timestamp::now();
    FleetQuestion question = FleetQuestion::usual(now);
    question.busyAfter = {now.ms - kDeliveryGraceMs};
    fleetFlags_ = flagsIn(inspectFleet(settings_, question));
  }

  void raise(const Sightings& seen) {
    history_.catchUp();
    std::vector<Body> alerts = history_.alertsFor(seen, Timestamp::now());
    if (alerts.empty()) return;
    sender_->add([&] {
      ledger_.amend([&alerts](const ServerState& /*state*/) { return alerts; });
      return history_.catchUp();
    });
    ledger_.signIfFree(ServerLedger::Signing::Now);
  }

  void publish(const Sightings& seen) {
    MetricsPage page;
    if (findings_) {
      MetricsPage::Series open{"rule"};
      for (const std::string_view rule : kNames<PolicyRule>) open.values[std::string(rule)] = 0;
      for (const AlertRaised& finding : seen.findings) ++open.values[finding.rule.value().text()];
      page.gauge("open_findings", "Findings that nobody has reviewed.", open);
      page.gauge("findings_incomplete", "1 if evidence is missing, so that there may be more findings.",
                 lacksEvidence_ ? 1 : 0);
    }
    MetricsPage::Series flags{"flag"};
    for (const AlertRaised& flag : seen.flags) ++flags.values[flag.subject.value().text()];
    page.gauge("flags", "Machines that have a flag, or 1 for a flag of the server.", flags);
    page.gauge("last_look_timestamp_seconds", "When the server last looked for findings or flags.",
               Timestamp::now().ms / 1000);
    const std::lock_guard lock(publishing_);
    metrics_ = page.text();
  }

  const Settings& settings_;
  const Layout layout_;
  ServerLedger& ledger_;
  std::atomic<Count> arrivals_ = 0;
  mutable std::mutex publishing_;
  std::string metrics_;

  // The rest is the thread's own. After a look that fails, what the last good one found stands.
  PacedLook policyLook_;
  PacedLook findingsLook_;
  PacedLook fleetLook_;
  Policy policy_;
  std::optional<std::vector<AlertRaised>> findings_;
  std::map<std::optional<Identifier>, Count> reviews_;
  bool lacksEvidence_ = false;
  std::optional<std::vector<AlertRaised>> fleetFlags_;
  AlertHistory history_;
  std::unique_ptr<AlertSender> sender_;
  Ticker ticker_;
};

Lookout::Lookout(const Settings& settings, ServerLedger& ledger)
    : work_(std::make_unique<Work>(settings, ledger)) {}

Lookout::~Lookout() = default;

void Lookout::noteArrival() {
  work_->noteArrival();
}

std::string Lookout::metrics() const {
  return work_->metrics();
}

}  // namespace tacet
