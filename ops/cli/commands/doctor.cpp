#include <algorithm>

#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/query/finding.h"
#include "store/file.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

bool onlyServes(const Layout& layout) {
  return isReadable(layout.witnessKey()) && !pathExists(layout.sessions());
}

Findings examine(const Settings& settings) {
  Findings findings;
  const auto attempt = [&findings](const char* check, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      findings.push_back({check, Health::Problem, error.what(), "Mend that, and run `tacet doctor` again."});
    }
  };
  const bool records = settings.dir.empty() || !onlyServes(Layout(settings.dir));
  if (records) {
    attempt("registration", [&] { checkClients(findings); });
  } else {
    findings.push_back(
        {"registration", Health::Ok, "a server needs no hook; `tacet fleet --check` checks its machines"});
  }
  checkSettings(settings, findings);
  attempt("permissions", [&] { checkPermissions(Layout(settings.dir), findings); });
  if (records) attempt("last capture", [&] { checkCapture(Layout(settings.dir), findings); });
  attempt("delivery", [&] { checkDelivery(settings, findings); });
  attempt("seals", [&] { checkSeals(Layout(settings.dir), findings); });
  return findings;
}

void printForPeople(const Findings& findings) {
  constexpr std::array kTones{Tone::Good, Tone::Caution, Tone::Bad};
  Table table;
  for (const Finding& finding : findings) {
    const Tone tone = kTones.at(static_cast<std::size_t>(finding.health));
    table.add({{std::string(nameOf(finding.health)), tone}, finding.check, finding.message});
    if (!finding.remedy.empty()) table.add({"", "", finding.remedy});
  }
  table.print();
}

int doctor(const Invocation& call) {
  const Findings findings = examine(call.settingsWithProblems());
  const bool ok = std::ranges::count(findings, Health::Problem, &Finding::health) == 0;
  if (call.json()) {
    JsonWriter out;
    out.object([&] {
      out.field("ok", ok).key("checks").objects(findings, [&out](const Finding& finding) {
        out.field("check", finding.check).field("status", finding.health).field("message", finding.message);
        if (!finding.remedy.empty()) out.field("remedy", finding.remedy);
      });
    });
    printJson(out.text());
  } else {
    printForPeople(findings);
  }
  return ok ? 0 : 1;
}

}  // namespace

Command doctorCommand() {
  return {"doctor", "Check the set-up, and say how to mend what is wrong", {jsonOption()}, doctor};
}

}  // namespace tacet
