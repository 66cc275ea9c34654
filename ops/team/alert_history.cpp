#include "ops/team/alert_history.h"

#include "spool/send/alerts.h"

namespace tacet {
namespace {

constexpr std::int64_t kAlertIntervalMs = 600'000;
constexpr Count kAlertsPerInterval = 20;
/// So that one noisy machine leaves room for the others.
constexpr Count kAlertsPerMachine = 10;

}  // namespace

AlertHistory::Key AlertHistory::keyOf(const AlertRaised& alert) {
  return {alert.tenantId, alert.machineId, alert.findingId ? alert.findingId : alert.subject};
}

std::deque<LogSlice> AlertHistory::catchUp() {
  if (const auto ledger = File::openToRead(layout_.ledger()); !ledger || ledger->size() < end_)
    *this = AlertHistory(layout_);
  std::deque<LogSlice> toSend;
  end_ =
      forEachAlert(layout_, end_, [&](const Record& record, const AlertRaised& alert, const LogSlice& slice) {
        if (alert.kind == AlertKind::Finding) findings_[keyOf(alert)] = record.seq;
        if (alert.kind == AlertKind::Flag) flags_[keyOf(alert)] = alert;
        if (alert.kind == AlertKind::FlagCleared) flags_.erase(keyOf(alert));
        if (!isSent(alert)) return;
        toSend.push_back(slice);
        latest_.push_back({record.at, alert});
        if (std::ssize(latest_) > kAlertsPerInterval + 1) latest_.pop_front();
      });
  return toSend;
}

std::vector<AlertRaised> AlertHistory::newsIn(const Sightings& seen) const {
  std::vector<AlertRaised> news;
  std::set<Key> holding;
  for (const AlertRaised& flag : seen.flags) {
    if (holding.insert(keyOf(flag)).second && !flags_.contains(keyOf(flag))) news.push_back(flag);
  }
  for (auto finding = seen.findings.rbegin(); finding != seen.findings.rend(); ++finding) {
    const auto raised = findings_.find(keyOf(*finding));
    const auto review = seen.reviews.find(finding->findingId);
    if (raised == findings_.end() || (review != seen.reviews.end() && review->second > raised->second))
      news.push_back(*finding);
  }
  for (const auto& [key, flag] : flags_) {
    if (!seen.allFlags || holding.contains(key)) continue;
    AlertRaised& cleared = news.emplace_back(flag);
    cleared.kind = AlertKind::FlagCleared;
    cleared.count.reset();
  }
  return news;
}

std::vector<Body> AlertHistory::alertsFor(const Sightings& seen, Timestamp now) const {
  Count sent = 0;
  std::map<std::optional<Identifier>, Count> byMachine;
  bool overflowed = false;
  for (const auto& [at, alert] : latest_) {
    if (std::abs(now.ms - at.ms) >= kAlertIntervalMs) continue;
    if (alert.kind == AlertKind::Overflow) {
      overflowed = true;
    } else {
      ++sent;
      ++byMachine[alert.machineId];
    }
  }

  std::vector<Body> records;
  std::vector<AlertRaised> rest;
  for (AlertRaised& alert : newsIn(seen)) {
    if (sent < kAlertsPerInterval && byMachine[alert.machineId] < kAlertsPerMachine) {
      ++sent;
      ++byMachine[alert.machineId];
      records.emplace_back(std::move(alert));
    } else {
      alert.count = kCountedInOverflow;
      rest.push_back(std::move(alert));
    }
  }
  if (rest.empty() || overflowed) return records;
  // Before those that it stands for, so that a write that is cut short hides none.
  records.emplace_back(AlertRaised{.count = std::ssize(rest), .kind = AlertKind::Overflow});
  for (AlertRaised& alert : rest) records.emplace_back(std::move(alert));
  return records;
}

}  // namespace tacet
