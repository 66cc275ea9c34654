#include "ops/custody/server_comparison.h"

#include "ops/custody/cosigning.h"
#include "ops/query/delivery_status.h"
#include "ops/team/ingest_keys.h"
#include "ops/team/server_head.h"
#include "ops/text/wording.h"
#include "spool/send/queue_summary.h"
#include "store/clock.h"
#include "store/error.h"
#include "store/log.h"
#include "store/proof/base64.h"
#include "store/proof/ledger_audit.h"

namespace tacet {
namespace {

using std::chrono::milliseconds;

std::string keptHeadPath(const Layout& layout) {
  return layout.root() + "/server-head";
}

/// A file that is damaged is passed over, so that it cannot spoil the request.
std::optional<std::string> keptHead(const Layout& layout) {
  constexpr std::size_t kMostBytes = 2048;
  auto text = readFile(keptHeadPath(layout));
  return text && text->size() <= kMostBytes ? text : std::nullopt;
}

/// Takes as many logs as the server can read within one request's time.
LogRanges takeQuestion(LogRanges& rest, std::size_t mostLogs) {
  constexpr Count kEnoughRecords = 100'000;
  LogRanges taken;
  for (Count records = 0; !rest.empty() && taken.size() < mostLogs && records < kEnoughRecords;) {
    const RangeSet& ranges = taken.insert(rest.extract(rest.begin())).position->second;
    records += ranges.ranges().back().last;
  }
  return taken;
}

/// A batch may be acknowledged after the erasure that forgot its log.
void dropErased(const Layout& layout, LogRanges& logs) {
  if (logs.empty()) return;
  const LedgerAudit ledger = auditLedger(layout);
  std::erase_if(logs, [&ledger](const auto& log) { return ledger.covered(log.first).erased; });
}

Count ledgerLength(const Layout& layout) {
  const auto file = File::openToRead(layout.ledger());
  const auto last = file ? lastRecord(LineReader(*file)) : std::nullopt;
  return last ? last->seq : 0;
}

bool isFromTheWitness(const Settings& settings, const std::string& head) {
  const auto witness =
      witnessIsIngestServer(settings) ? VerifierKey::parse(settings.witnessKey) : std::nullopt;
  return !witness || ServerHead::signedBy(head, *witness);
}

}  // namespace

std::string ServerComparison::describeLoss() const {
  Count records = 0;
  for (const auto& [log, ranges] : lacking) {
    for (const SeqRange& range : ranges.ranges()) records += range.size();
  }
  return records > 0 ? counted(records, "record") + " that it acknowledged"
                     : "the checkpoint that it cosigned";
}

std::optional<ServerComparison> compareWithServer(const Settings& settings, TargetConnection& connection,
                                                  Comparing extent, milliseconds limit) {
  if (!settings.ingest.active || !isKeyOfTacet(settings.ingest.key)) return std::nullopt;
  const Layout layout(settings.dir);
  // Whatever these say, the server had stored before the question is asked.
  const auto kept = keptHead(layout);
  const auto witnessed = witnessIsIngestServer(settings) ? readWitnessed(layout) : std::nullopt;
  LogRanges rest =
      extent == Comparing::Everything ? Queue(layout, settings.ingest).acknowledged().all() : LogRanges();
  if (rest.empty() && !kept && !witnessed) return std::nullopt;

  const auto started = timeSource().steadyNow();
  ServerComparison found;
  std::size_t mostLogs = kMaxAskedLogs;
  do {
    LogRanges asked = takeQuestion(rest, mostLogs);
    HttpRequest request = requestToIngestServer(settings, kHoldingsPath, holdingsQuestion(asked));
    if (connection.store())
      request.headers.push_back(std::string(kStoreHeader) + ": " + connection.store()->text());
    if (kept) request.headers.push_back(std::string(kServerHeadHeader) + ": " + toBase64(*kept));
    const auto spent = std::chrono::duration_cast<milliseconds>(timeSource().steadyNow() - started);
    const HttpResponse response = connection.post(request, limit - spent);
    if (response.status == 413 && asked.size() > 1) {
      mostLogs = asked.size() / 2;
      rest.merge(asked);
      continue;
    }
    // A server that once gave a head has this route.
    if (response.status == 404 && !kept) return std::nullopt;
    auto answer = response.status == 200 ? HoldingsAnswer::parse(response.body) : std::nullopt;
    if (!answer) {
      found.failure = connection.judge(response);
      if (found.failure->disposition == Disposition::Delivered)
        found.failure = {Disposition::Reject, response.status, Identifier::of("malformed")};
      break;
    }
    std::erase_if(answer->lacking, [&asked](const auto& log) { return !asked.contains(log.first); });
    found.lacking.merge(answer->lacking);
    found.lacksCosignature = witnessed && answer->cosignedSize < witnessed->tree.size;
    // Read after the answer, since the ledger may have grown and been cosigned meanwhile.
    found.cosignedMore = answer->cosignedSize > ledgerLength(layout);
    found.damaged = found.damaged || !answer->damaged.empty();
    found.restored = answer->restored;
    found.unconfirmed = answer->unconfirmed && witnessIsIngestServer(settings);
    if (isFromTheWitness(settings, answer->head)) found.head = std::move(answer->head);
  } while (!rest.empty());
  dropErased(layout, found.lacking);
  return found;
}

bool hasHeadOfServer(const Layout& layout) {
  return pathExists(keptHeadPath(layout));
}

std::vector<Problem> problemsOfServer(const Settings& settings) {
  const Layout layout(settings.dir);
  TargetConnection connection(layout, settings.ingest);
  const auto found = compareWithServer(settings, connection, Comparing::Everything);
  // A key that has moved on to another store can still ask for the last checkpoint, which then says more.
  if (found && found->failure && found->failure->code != Identifier::of("other_store"))
    throw Error("cannot tell whether the server still holds what it acknowledged (" +
                found->failure->cause() + ")");
  std::vector<Problem> problems;
  if ((found && found->lostSomething()) || pathExists(serverLossPath(layout)))
    problems.push_back({.fault = Fault::ServerLacksRecords});
  if (found && found->damaged) problems.push_back({.fault = Fault::ServerCopyDamaged});
  if (found && found->restored) problems.push_back({.fault = Fault::ServerRestored});
  return problems;
}

void takeInComparison(const Layout& layout, const Queue& queue, const ServerComparison& found) {
  if (found.lostSomething()) {
    replaceFile(serverLossPath(layout), found.describeLoss(), Durability::Synced);
    // What this store has lost too stays acknowledged, so that every comparison names it.
    LogRanges resendable;
    for (const LogSlice& slice : storedRecords(layout, queue)) {
      const auto lost = found.lacking.find(slice.log);
      if (lost == found.lacking.end()) continue;
      (resendable[slice.log] = lost->second).dropFrom(slice.last + 1);
    }
    queue.acknowledged().remove(resendable);
  }
  if (!found.head.empty()) replaceFile(keptHeadPath(layout), found.head, Durability::Synced);
}

}  // namespace tacet
