#include "ops/ui/view/parts.h"
#include "ops/ui/view/sections.h"

namespace tacet {

Html openFindingsTable(std::span<const PolicyFinding> findings, const MissingEvidence& missing,
                       const Medium& medium, const People& people) {
  HtmlTable table{"Time (UTC)", "Subject", "~Rule", "~>Count", "Calls",
                  "~For",       "Session", "~>SEQ", "Finding"};
  table.wrapRows();
  for (const PolicyFinding& finding : findings) {
    table.add(
        {shown(finding.at),
         {"{} {}",
          {badge(shown(finding.subject), Tone::Caution), faint(finding.reviewedCount ? "open again" : "")}},
         faint(nameOf(finding.rule)),
         finding.count,
         endingsOf(finding),
         personName(people, finding.actorId, tenantOf(finding.session.from)),
         sessionName(finding.session, medium, finding.seq) += damageMark(finding.session, missing),
         finding.seq,
         code(finding.id.text() + (medium.links ? ":" + std::to_string(finding.count) : ""))});
  }
  return table.html(missing.any() ? "No finding is open in the evidence that is here."
                                  : "No finding is open.");
}

Html policyInForce(const Policy& policy) {
  if (!policy.digest) return "the default policy";
  return {R"(policy <code title="{}">{}</code>)",
          {policy.digest->text(), policy.digest->text().substr(0, 12)}};
}

std::vector<PolicyFinding> newestOpen(const PolicyFindings& answer) {
  std::vector<PolicyFinding> open;
  std::copy_if(answer.findings.rbegin(), answer.findings.rend(), std::back_inserter(open),
               [](const PolicyFinding& finding) { return !finding.review; });
  return open;
}

}  // namespace tacet
