#include "store/proof/verify.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>
#include <utility>

#include "store/error.h"
#include "store/proof/hashed_lines.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

/// A longer log is checked in stretches side by side.
constexpr std::int64_t kStretchBytes = 4 << 20;
constexpr std::size_t kMostThreads = 8;

void inParallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto takeTurns = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  static const std::size_t cores = std::thread::hardware_concurrency();
  const std::size_t threads = std::min({count, kMostThreads, cores});
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, takeTurns));
  takeTurns();
  for (auto& other : others) other.get();
}

struct LogFindings {
  std::optional<Identifier> log;
  Count lines = 0;
  Count unrecognised = 0;
  bool torn = false;
  std::vector<Problem> problems;
};

/// The lines from offset `from` to `to`, linked to the line before them. The first `skimmed` records of the
/// log are not decoded.
LogFindings checkStretch(const LineReader& lines, std::int64_t from, std::int64_t to, ChainCheck chain,
                         Count skimmed) {
  bool beforeStretch = from > 0;
  const std::int64_t start = beforeStretch ? lines.lineStart(from - 1) : 0;
  forEachHashedLine(lines, start, to, [&](std::string_view line, const Hash& leaf) {
    if (!std::exchange(beforeStretch, false)) {
      if (chain.lines() < skimmed) return chain.skim(line, leaf);
      chain.add(line, leaf);
    } else if (const auto record = decodeRecord(line)) {
      chain.startAfter(record->log, {record->seq, leaf});
    }
  });
  if (to == lines.end()) chain.finish();
  return {chain.logId(), chain.lines(), chain.unrecognised(), lines.tornBytes() > 0, chain.problems()};
}

LogFindings checkInStretches(const LineReader& lines, const ChainCheck& fresh, Count skimmed) {
  std::vector<std::int64_t> cuts{0};
  for (std::int64_t at = kStretchBytes; at < lines.end(); at += kStretchBytes) {
    if (const auto cut = lines.lineStart(at); cut > cuts.back()) cuts.push_back(cut);
  }
  cuts.push_back(lines.end());
  std::vector<LogFindings> stretches(cuts.size() - 1);
  inParallel(stretches.size(), [&](std::size_t i) {
    stretches[i] = checkStretch(lines, cuts[i], cuts[i + 1], fresh, skimmed);
  });

  // Each stretch trusts a line that the one before has checked. Faults are named by one full pass over the
  // whole.
  LogFindings whole = stretches.back();
  whole.unrecognised = 0;
  for (const LogFindings& stretch : stretches) {
    if (!stretch.problems.empty()) return checkStretch(lines, 0, lines.end(), fresh, 0);
    whole.unrecognised += stretch.unrecognised;
  }
  return whole;
}

enum class LongLogs : std::uint8_t { Leave, Check };

/// Nothing for a log that is left.
std::optional<LogFindings> checkLog(const SessionFile& session, const LedgerAudit& ledger, Decoding decoding,
                                    LongLogs longLogs) {
  try {
    const auto file = File::openToRead(session.path);
    if (!file) return LogFindings{};
    const LineReader lines(*file);
    if (lines.end() > kStretchBytes && longLogs == LongLogs::Leave) return std::nullopt;
    const Identifier log = logIdOf(lines).value_or(Identifier());
    return checkInStretches(lines, ChainCheck(session.id, ledger.sealsOf(log)),
                            decoding == Decoding::All ? 0 : ledger.covered(log).length);
  } catch (const Error&) {
    return LogFindings{.problems = {{session.id, std::nullopt, Fault::Unreadable}}};
  }
}

struct Doubt {
  Identifier session;
  Identifier log;
  Fault fault;
};

/// A log is listed before it holds evidence, and its erasure is signed before it goes. So whatever writers
/// did while the logs were being read is explained by the ledger as it is now.
void resolve(const std::vector<Doubt>& doubts, const Layout& layout, Verdict& verdict) {
  if (doubts.empty()) return;
  const LedgerAudit now = auditLedger(layout);
  if (!pathExists(layout.ledger())) {
    if (!pathExists(layout.checkpoint())) verdict.problems.push_back({.fault = Fault::MissingLedger});
    return;
  }
  for (const Doubt& doubt : doubts) {
    const auto state = now.rules.logs.find(doubt.log);
    const bool listed =
        state != now.rules.logs.end() && state->second.listed && state->second.session == doubt.session;
    if (doubt.fault == Fault::UnknownSession ? !listed : !now.covered(doubt.log).erased) {
      verdict.problems.push_back({doubt.session, {}, doubt.fault});
    }
  }
}

Verdict verifyLogs(const Layout& layout, const Trust& trust, Decoding decoding,
                   const std::optional<Identifier>& only) {
  const auto passedOver = [&only](const Identifier& session) { return only && session != *only; };
  LedgerAudit ledger = auditLedger(layout, trust);
  std::vector<SessionFile> files = layout.listSessions();
  std::erase_if(files, [&](const SessionFile& file) { return passedOver(file.id); });
  std::vector<std::optional<LogFindings>> findings(files.size());
  inParallel(files.size(),
             [&](std::size_t i) { findings[i] = checkLog(files[i], ledger, decoding, LongLogs::Leave); });

  Verdict verdict = std::move(ledger.verdict);
  std::vector<Doubt> doubts;
  std::set<Identifier> met;
  std::set<Identifier> unidentified;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Identifier& session = files[i].id;
    const LogFindings found =
        findings[i] ? *findings[i] : *checkLog(files[i], ledger, decoding, LongLogs::Check);
    verdict.report(found.problems);
    verdict.sessions += found.lines > 0 ? 1 : 0;
    verdict.records += found.lines;
    verdict.unsealedRecords +=
        std::max<Count>(0, found.lines - (found.log ? ledger.covered(*found.log).length : 0));
    verdict.unwitnessedRecords +=
        std::max<Count>(0, found.lines - (found.log ? ledger.witnessedLength(*found.log) : 0));
    verdict.unrecognisedRecords += found.unrecognised;
    verdict.tornLogs += found.torn ? 1 : 0;
    if (!found.log) {
      if (!found.problems.empty()) unidentified.insert(session);
      continue;
    }
    const auto state = ledger.rules.logs.find(*found.log);
    const bool known = state != ledger.rules.logs.end() && state->second.session == session;
    if (known) met.insert(*found.log);
    if (known && state->second.erasure == Erasure::Finished) {
      verdict.problems.push_back({session, {}, Fault::ErasedButPresent});
    } else if (!(known && state->second.listed) && found.lines > 1) {
      doubts.push_back({session, *found.log, Fault::UnknownSession});
    }
  }
  for (const auto& [log, state] : ledger.rules.logs) {
    if (state.listed && !met.contains(log) && !unidentified.contains(state.session) &&
        !ledger.covered(log).erased && !passedOver(state.session)) {
      doubts.push_back({state.session, log, Fault::MissingSession});
    }
  }
  resolve(doubts, layout, verdict);
  return verdict;
}

}  // namespace

Verdict verifyStore(const Layout& layout, const Trust& trust, Decoding decoding) {
  return verifyLogs(layout, trust, decoding, std::nullopt);
}

Verdict verifySession(const Layout& layout, const Trust& trust, const Identifier& session) {
  return verifyLogs(layout, trust, Decoding::Unsealed, session);
}

}  // namespace tacet
