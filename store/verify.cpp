#include "store/verify.h"

#include <set>

#include "store/error.h"
#include "store/log.h"

namespace tacet {
namespace {

using LogName = std::pair<Identifier, Identifier>;  // Session, log.

/// Checks one file into the verdict. Nothing if it is missing or unreadable.
std::optional<ChainCheck> checkLog(const std::string& path, const std::optional<Identifier>& session,
                                   const std::function<void(const Record&)>& visit, Verdict& verdict) {
  ChainCheck chain(session);
  try {
    const auto file = File::openToRead(path);
    if (!file) return std::nullopt;
    const LineReader lines(*file);
    lines.forwards([&](std::string_view line) {
      const auto record = chain.add(line);
      if (record && visit) visit(*record);
      return true;
    });
    if (lines.tornBytes() > 0) ++verdict.tornLogs;
  } catch (const Error&) {
    verdict.problems.push_back({session, std::nullopt, Fault::Unreadable});
    return std::nullopt;
  }
  verdict.unrecognisedRecords += chain.unrecognised();
  verdict.problems.insert(verdict.problems.end(), chain.problems().begin(), chain.problems().end());
  return chain;
}

std::set<LogName> checkLedger(const Layout& layout, Verdict& verdict) {
  std::set<LogName> listed;
  const auto note = [&listed](const Record& record) {
    if (const auto* entry = record.as<SessionListed>()) listed.emplace(entry->sessionId, entry->logId);
  };
  if (const auto chain = checkLog(layout.ledger(), std::nullopt, note, verdict)) {
    verdict.ledgerRecords = chain->lines();
  }
  return listed;
}

}  // namespace

Verdict verifyStore(const Layout& layout) {
  // A log is made before it is listed, and listed before it holds evidence. So whatever the ledger lists now
  // must be found afterwards, and whatever holds evidence must be listed by the time the ledger is read
  // again.
  Verdict verdict;
  std::set<LogName> unmet = checkLedger(layout, verdict);
  std::vector<LogName> unlisted;
  std::set<Identifier> unidentified;
  for (const SessionFile& file : layout.listSessions()) {
    const std::size_t problemsBefore = verdict.problems.size();
    const auto chain = checkLog(file.path, file.id, {}, verdict);
    if (chain && chain->lines() > 0) ++verdict.sessions;
    if (chain) verdict.records += chain->lines();
    if (chain && chain->logId()) {
      const LogName name{file.id, *chain->logId()};
      if (unmet.erase(name) == 0 && chain->lines() > 1) unlisted.push_back(name);
    } else if (verdict.problems.size() > problemsBefore) {
      unidentified.insert(file.id);
    }
  }

  for (const LogName& name : unmet) {
    if (!unidentified.contains(name.first))
      verdict.problems.push_back({name.first, {}, Fault::MissingSession});
  }
  if (!unlisted.empty() && !pathExists(layout.ledger())) {
    verdict.problems.push_back({.fault = Fault::MissingLedger});
  } else if (!unlisted.empty()) {
    Verdict again;
    const std::set<LogName> listed = checkLedger(layout, again);
    for (const LogName& name : unlisted) {
      if (!listed.contains(name)) verdict.problems.push_back({name.first, {}, Fault::UnknownSession});
    }
  }
  verdict.unsealedRecords = verdict.records;
  verdict.level = verdict.ok() ? Level::Chained : Level::None;
  return verdict;
}

}  // namespace tacet
