#include "ops/doctor/checks.h"
#include "ops/query/finding.h"
#include "ops/text/wording.h"
#include "store/proof/ledger_audit.h"
#include "store/proof/verify.h"

namespace tacet {
namespace {

/// A log restored to exactly its last seal needs no new one, so its refusal is never followed up.
bool isBackAtSeal(const Layout& layout, const LogState& log) {
  const auto file = File::openToRead(layout.sessionLog(log.session));
  bool back = false;
  if (!file) return back;
  LineReader(*file).backwards([&](std::string_view line) {
    back = leafHash(line) == log.sealed.head;
    return false;
  });
  return back;
}

}  // namespace

void checkSeals(const Layout& layout, Findings& findings) {
  const LedgerAudit ledger = auditLedger(layout);
  const Verdict& verdict = ledger.verdict;
  const std::size_t before = findings.size();
  const auto refusing = [&findings](const std::string& what, Refusal cause) {
    findings.push_back(
        {"seals", Health::Problem, what + ": " + std::string(explain(cause)), std::string(remedyFor(cause))});
  };

  if (!verdict.ok()) {
    findings.push_back({"seals", Health::Problem,
                        "the ledger does not verify: " + std::string(explain(verdict.problems.back().fault)),
                        verdict.checkpoint ? "`tacet verify` names the records."
                                           : std::string(remedyFor(Refusal::LedgerRewritten))});
  } else if (signingKeyIsLost(layout, ledger)) {
    refusing("nothing can be sealed", Refusal::KeyMissing);
  }
  std::map<Identifier, Refusal> causes;
  for (const SealRefused& refused : verdict.refusals) {
    if (refused.logId) causes[*refused.logId] = refused.cause;
  }
  for (const auto& [id, log] : ledger.rules.logs) {
    if (log.refused && log.erasure == Erasure::None && !isBackAtSeal(layout, log)) {
      refusing("refused to seal session " + log.session.text(), causes.at(id));
    }
  }
  if (verdict.unfinishedErasures > 0) {
    findings.push_back({"seals", Health::Problem,
                        counted(verdict.unfinishedErasures, "erasure") + " not finished",
                        "Run `tacet settle`."});
  }
  if (findings.size() > before) return;
  // A log that is changed, deleted or restored while its session is idle is never refused.
  if (const Verdict whole = verifyStore(layout); !whole.ok()) {
    const Problem& first = whole.problems.front();
    findings.push_back({"seals", Health::Problem,
                        (first.session ? "session " + first.session->text() : "the store") +
                            " does not verify: " + std::string(explain(first.fault)),
                        "`tacet verify` lists every problem."});
    return;
  }
  findings.push_back({"seals", Health::Ok,
                      verdict.checkpoint
                          ? "the checkpoint covers " + std::to_string(verdict.checkpoint->tree.size) +
                                " of " + counted(verdict.ledgerRecords, "ledger record")
                          : "the first is made when a turn ends"});
}

}  // namespace tacet
