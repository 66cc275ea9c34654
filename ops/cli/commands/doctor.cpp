#include <algorithm>

#include "ops/cli/client_option.h"
#include "ops/cli/commands.h"
#include "ops/cli/commands/setup_steps.h"
#include "ops/cli/terminal.h"
#include "ops/doctor/checks.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

int doctor(const Invocation& call) {
  const Findings findings = examine(call.settingsWithProblems(), chosenClients(call));
  const bool ok = std::ranges::count(findings, Health::Problem, &Finding::health) == 0;
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) { writeChecks(out.field("ok", ok), findings); });
  } else {
    printChecks(findings);
  }
  return ok ? 0 : 1;
}

}  // namespace

void printChecks(const Findings& findings) {
  constexpr std::array kTones{Tone::Good, Tone::Caution, Tone::Bad};
  Table table;
  for (const Finding& finding : findings) {
    const Tone tone = kTones.at(static_cast<std::size_t>(finding.health));
    table.add({{std::string(nameOf(finding.health)), tone}, finding.check, finding.message});
    if (!finding.remedy.empty()) table.add({"", "", finding.remedy});
  }
  table.print();
}

void writeChecks(JsonWriter& out, const Findings& findings) {
  out.key("checks").objects(findings, [&out](const Finding& finding) {
    out.field("check", finding.check).field("status", finding.health).field("message", finding.message);
    if (!finding.remedy.empty()) out.field("remedy", finding.remedy);
  });
}

Command doctorCommand() {
  return {"doctor", "Check the set-up, and say how to mend what is wrong",
          withClientOptions("all", {jsonOption()}), doctor};
}

}  // namespace tacet
