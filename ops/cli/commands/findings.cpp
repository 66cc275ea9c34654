#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/custody/reviewing.h"
#include "ops/query/index/index.h"
#include "ops/query/people.h"
#include "ops/query/scope.h"
#include "store/error.h"

namespace tacet {
namespace {

Cell reviewCell(const PolicyFinding& finding, const People& people) {
  if (!finding.review) return {finding.reviewedCount ? "open again" : "open", Tone::Caution};
  const FindingReviewed& review = *finding.review->as<FindingReviewed>();
  return {"by " + people.label(review.actorId) + ": " + review.note.text(), Tone::Faint};
}

void printPolicyFindings(const PolicyFindings& answer, const People& people) {
  Table table(
      {"FINDING", "TIME (UTC)", "RULE", "SUBJECT", "SESSION", "SEQ", "PERSON", "COUNT", "CALLS", "REVIEW"});
  for (const PolicyFinding& finding : answer.findings) {
    const std::string endings = endingsOf(finding);
    table.add({finding.id.text(), formatTime(finding.at), nameOf(finding.rule),
               abbreviated(finding.subject.text()), abbreviated(finding.session.id.text()), finding.seq,
               people.label(finding.actorId, tenantOf(finding.session.from)), finding.count,
               endings.empty() ? "-" : endings, reviewCell(finding, people)});
  }
  table.print();
  if (answer.open() > 0)
    printLine("Look with `tacet show SESSION`, then: tacet findings review FINDING:COUNT --note TEXT",
              Tone::Faint);
}

/// A mistyped name, or a read key whose scope is empty, would pass every check.
void requireKnownParty(Index& index, const Filter& filter) {
  Filter party;
  party.actors = filter.actors;
  party.tenant = filter.tenant;
  if ((party.actors || party.tenant) && !index.hasSession(party))
    throw Error("no session is of that person or tenant, so nothing was checked; see `tacet sessions`");
  if (currentScope() != nullptr && !index.hasSession(party))
    throw Error("no session is within this key's scope, so nothing was checked");
}

int listPolicyFindings(const Invocation& call) {
  const Policy policy = loadPolicy(call.settings());
  const Filter filter = filterFrom(call, call.settings(), FilterScope::Events);
  const bool check = call.has("--check");
  Index index(check ? usedStore(call.settings()) : call.layout(), check ? Look::AtEveryLog : Look::AtChanges);
  const PolicyFindings answer = findingsUnder(policy, index, filter, call.linkKeys());
  if (call.json()) {
    printJsonObjects(answer.findings, writeFinding);
  } else if (answer.findings.empty()) {
    printNoMatch(call, index,
                 answer.missing.any() ? "No finding in the evidence that is here." : "No finding.");
  } else {
    printPolicyFindings(answer, call.people());
  }
  const int status = reportMissing(answer.missing);
  if (check) requireKnownParty(index, filter);
  return check && (answer.open() > 0 || answer.missing.failsADenial()) ? 1 : status;
}

int recordReviews(const Invocation& call) {
  const Reason note = *call.reason("--note");
  const Policy policy = loadPolicy(call.settings());
  Index index(usedStore(call.settings()));
  const PolicyFindings answer = findingsUnder(policy, index, {}, call.linkKeys());
  const auto reviewed = reviewFindings(call.store(), policy, answer.findings, call.values("FINDING"), note);
  std::vector<std::string> lines{"Recorded the review of " + counted(std::ssize(reviewed), "finding") + "."};
  for (const PolicyFinding& finding : answer.findings) {
    if (std::ranges::count(reviewed, finding.id) == 0) continue;
    lines.push_back("  " + finding.id.text() + ": " + abbreviated(finding.subject.text()) + ", " +
                    counted(finding.count, "time"));
  }
  call.answer([&](JsonWriter& out) { out.field("reviewed", reviewed); }, lines);
  return 0;
}

}  // namespace

Command findingsCommand() {
  std::vector<Option> options = filterOptions(FilterScope::Events);
  options.push_back({"--check", Takes::Nothing, "Exit 1 if a finding is open, or evidence is missing"});
  options.push_back(jsonOption());
  return {"findings",
          "List what broke the team's policy, and who has reviewed it",
          options,
          listPolicyFindings,
          {{"review",
            "Record in the ledger that you have looked at findings",
            {{"FINDING", Takes::RequiredValues, "An id or a unique prefix, and optionally :COUNT as listed"},
             {"--note", Takes::RequiredValue, "What you concluded, for the ledger", "TEXT"},
             jsonOption()},
            recordReviews}}};
}

}  // namespace tacet
