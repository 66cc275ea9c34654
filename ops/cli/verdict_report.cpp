#include "ops/cli/verdict_report.h"

#include <span>

#include "ops/cli/terminal.h"
#include "ops/query/verdicts.h"

namespace tacet {
namespace {

/// Prints a line for each of the last few.
template <class T>
void printLatest(const std::vector<Ledgered<T>>& all, std::string_view noun, Tone tone,
                 const auto& describe) {
  constexpr std::size_t kMost = 5;
  if (all.empty()) return;
  printLine(counted(std::ssize(all), noun) + " in the ledger" +
                (all.size() > kMost ? "; --json lists all. The last:" : ":"),
            tone);
  for (const Ledgered<T>& entry : std::span(all).last(std::min(kMost, all.size()))) {
    printLine("  " + formatTime(entry.at) + "  " + describe(entry));
  }
}

std::string byWhom(const Identifier& actor, const std::optional<Reason>& reason) {
  return "by " + abbreviated(actor.text()) + (reason ? ": " + reason->text() : "");
}

void printSigner(const Verdict& verdict) {
  if (verdict.witnessedAt) {
    printLine("Cosigned by the witness at " + formatTime(*verdict.witnessedAt) + " UTC" +
              (verdict.unwitnessedRecords > 0
                   ? ", but for " + counted(verdict.unwitnessedRecords, "record") + "."
                   : "."));
  }
  if (!verdict.signer) return;
  printLine("Checkpoint of " + counted(verdict.checkpoint->tree.size, "ledger record") + ", signed by " +
            verdict.signer->text());
  if (!verdict.authenticated && !verdict.witnessedAt) {
    printLine("The signer is unauthenticated: anyone can make a key. Pin the one you trust with --key.",
              Tone::Caution);
  }
}

}  // namespace

void printOutcome(const Verdict& verdict, std::string_view whole) {
  const std::string scope = counted(verdict.sessions, "session") + ", " + counted(verdict.records, "record") +
                            ", level " + std::string(nameOf(verdict.level()));
  if (verdict.ok()) return printLine("OK: " + scope, Tone::Good);
  printLine((onlyAwaitsDelivery(verdict) ? "INCOMPLETE: " : "FAILED: ") +
                std::string(verdict.cutShort() ? "at least " : "") +
                counted(std::ssize(verdict.problems), "problem") + " in " + scope,
            Tone::Bad);
  Table table({"SESSION", "SEQ", "PROBLEM"});
  for (const Problem& problem : verdict.problems) {
    table.add({(problem.session ? problem.session->text() : std::string(whole)) +
                   (problem.machine ? "@" + problem.machine->text() : ""),
               problem.seq ? Cell(*problem.seq) : Cell(),
               std::string(nameOf(problem.fault)) + ": " + std::string(explain(problem.fault))});
    if (problem.cutShort) table.add({"", "", {"later ones are not listed", Tone::Caution}});
  }
  table.print();
}

void printRemarks(const Verdict& verdict) {
  printSigner(verdict);
  printLatest(verdict.resets, "signer reset", Tone::Caution, [](const SignerAdopted& reset) {
    return "no earlier key vouches for the one adopted " + byWhom(reset.actorId, reset.reason);
  });
  printLatest(verdict.refusals, "refused seal", Tone::Caution, [](const SealRefused& refused) {
    return (refused.sessionId ? refused.sessionId->text() + ": " : "") + std::string(explain(refused.cause));
  });
  printLatest(verdict.erasures, "erasure", Tone::Plain, [](const SessionErased& erased) {
    return erased.sessionId.text() + (erased.cause == ErasureCause::Retention ? " pruned " : " erased ") +
           byWhom(erased.actorId, erased.reason);
  });
  if (verdict.unfinishedErasures > 0) {
    printLine(counted(verdict.unfinishedErasures, "erasure") + " not finished; `tacet settle` sees to that.",
              Tone::Caution);
  }
  if (verdict.tornLogs > 0) {
    printLine(counted(verdict.tornLogs, "log ends", "logs end") +
              " in half a line, from a write in progress or a crash. The next write records that as a gap.");
  }
  if (verdict.unrecognisedRecords > 0) {
    printLine(counted(verdict.unrecognisedRecords, "record") +
                  " not known to this version of tacet: only the hashes that hold them were checked.",
              Tone::Caution);
  }
}

}  // namespace tacet
