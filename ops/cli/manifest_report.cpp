#include "ops/cli/manifest_report.h"

#include <algorithm>
#include <map>

#include "config/joining.h"
#include "config/text.h"
#include "ops/cli/terminal.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

void printAccount(const Manifest& manifest) {
  printLine("Its scope is " + describeScope(manifest) + ".");
  printLine("Checked against the records: its " + counted(std::ssize(manifest.sessions), "session") + ", " +
            counted(std::ssize(manifest.gaps), "gap") + " and " +
            counted(std::ssize(manifest.commits), "commit") + ".");
  if (manifest.scope->named) return printLine("It states no erasures, holds or findings.");
  const auto open = std::ranges::count_if(manifest.findings,
                                          [](const ManifestFinding& finding) { return !finding.reviewedAt; });
  printLine("On the signer's word: that the scope has no other session; " +
            counted(std::ssize(manifest.erasures), "erasure") + ", " +
            counted(std::ssize(manifest.holds), "hold") + " and " +
            counted(std::ssize(manifest.findings), "finding") + " (" + std::to_string(open) + " open).");
  if (const Count unplaced = manifest.scope->unplacedErasures; unplaced > 0)
    printLine("Not listed: " + counted(unplaced, "erasure") + " that may be in the scope.", Tone::Caution);
}

void printLacks(const Manifest& manifest) {
  constexpr std::size_t kMostNames = 5;
  std::map<std::pair<bool, Identifier>, std::vector<const ManifestLack*>> byCause;
  for (const ManifestLack& lack : manifest.missing) byCause[{lack.closed, lack.cause}].push_back(&lack);
  for (const auto& [key, lacks] : byCause) {
    Count doubts = 0;
    Count records = 0;
    std::vector<std::string> names;
    for (const ManifestLack* lack : lacks) {
      doubts += lack->doubts;
      records += lack->records;
      if (lack->sessionId) {
        names.push_back("session " + lack->sessionId->text() +
                        (lack->machineId ? "@" + lack->machineId->text() : ""));
      } else if (lack->machineId) {
        names.push_back("machine " + lack->machineId->text());
      }
    }
    if (names.size() > kMostNames) {
      names.resize(kMostNames);
      names.emplace_back("and more that --json lists");
    }
    printLine("The signer says that it lacks evidence: " + key.second.text() + ", " +
                  counted(doubts, "case") + (records > 0 ? ", " + counted(records, "record") : "") +
                  (names.empty() ? "" : " (" + joined(names) + ")") +
                  (key.first ? ", closed by an operator." : "."),
              Tone::Caution);
  }
}

}  // namespace

std::string describeScope(const Manifest& manifest) {
  const ManifestScope& scope = *manifest.scope;
  if (scope.named) return "the sessions that its exporter named";
  std::string text = "the sessions";
  if (scope.party) text += " of one " + scope.party->text();
  if (scope.tenantId) text += " in the tenant " + scope.tenantId->text();
  text += " that were active";
  if (scope.since) text += " from " + formatTime(*scope.since);
  return text + " until " + formatTime(std::min(manifest.at, scope.until.value_or(manifest.at))) + " UTC";
}

void printManifest(const BundleVerdict& verdict) {
  const auto& manifest = verdict.manifest;
  if (!manifest) {
    // Only a file of several parts has no one signer.
    return printLine(
        "It has no manifest, so it does not show whether sessions or machines were taken out of it.",
        verdict.signer ? Tone::Plain : Tone::Caution);
  }
  printLine("It holds what its manifest lists: " + counted(std::ssize(manifest->parts), "part") +
            ", exported at " + formatTime(manifest->at) + " UTC.");
  if (manifest->scope) printAccount(*manifest);
  printLacks(*manifest);
  if (!verdict.manifestAuthenticated && manifest->signer.role == KeyRole::Witness) {
    printLine(
        "The manifest's signer is unauthenticated: anyone can make a key. Give the server's with --witness.",
        Tone::Caution);
  }
}

void writeManifest(JsonWriter& out, const BundleVerdict& verdict) {
  if (!verdict.manifest) return out.value(nullptr);
  const Manifest& manifest = *verdict.manifest;
  Count sessions = 0;
  for (const ManifestPart& part : manifest.parts) sessions += part.sessions;
  out.object([&] {
    out.field("id", manifest.id).field("at", manifest.at).field("signer", manifest.signer);
    out.field("authenticated", verdict.manifestAuthenticated);
    out.field("parts", manifest.parts.size()).field("sessions", sessions);
    if (manifest.scope) {
      out.field("gaps", manifest.gaps.size()).field("commits", manifest.commits.size());
      out.field("leftOut", manifest.leftOut.size());
    }
    if (manifest.scope && !manifest.scope->named) {
      out.field("erasures", manifest.erasures.size()).field("holds", manifest.holds.size());
      out.field("findings", manifest.findings.size());
    }
    manifest.writeStatements(out);
  });
}

}  // namespace tacet
