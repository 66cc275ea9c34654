#include "ops/cli/commands/spool.h"

#include "config/joining.h"
#include "ops/cli/terminal.h"
#include "ops/custody/recorded_act.h"
#include "ops/query/delivery_status.h"

namespace tacet {

Command spoolCommand() {
  std::vector<Command> commands{spoolStatusCommand()};
  std::ranges::move(spoolSteeringCommands(), std::back_inserter(commands));
  std::ranges::move(spoolReplayCommands(), std::back_inserter(commands));
  return {.name = "spool", .summary = "Watch, pause and replay delivery", .subcommands = std::move(commands)};
}

std::vector<Option> spoolOptions(std::vector<Option> options) {
  std::string names = joined(Settings().targets(), ", ", &TargetSettings::name);
  names.replace(names.rfind(','), 1, " or");
  options.push_back({"--target", Takes::Value, "Only this one: " + names, "NAME"});
  options.push_back(jsonOption());
  return options;
}

std::vector<const TargetSettings*> chosenTargets(const Invocation& call, TargetScope reach) {
  const Settings& settings = call.settings();
  const auto name = call.value("--target");
  if (!name) {
    auto chosen = settings.configuredTargets();
    if (chosen.empty() || reach == TargetScope::Queued)
      std::ranges::copy_if(targetsInUse(settings), std::back_inserter(chosen),
                           std::not_fn(&TargetSettings::configured));
    return chosen.empty() ? std::vector{&settings.ingest} : chosen;
  }
  for (const TargetSettings* target : settings.targets()) {
    if (target->name == name) return {target};
  }
  throw usageError("--target must be one of: " + joined(settings.targets(), ", ", &TargetSettings::name));
}

int forEachTarget(const Invocation& call, TargetScope reach,
                  const std::function<int(const TargetSettings&, const Queue&, TargetReport&)>& act) {
  const auto targets = chosenTargets(call, reach);
  int status = 0;
  std::vector<std::string> objects;
  for (const TargetSettings* target : targets) {
    TargetReport report;
    report.members.field("target", target->name);
    status = std::max(status, act(*target, Queue(call.layout(), *target), report));
    objects.push_back(report.members.take());
    if (call.json()) continue;
    for (const std::string& line : report.lines)
      printLine(targets.size() > 1 ? target->name + ": " + line : line);
  }
  if (call.json()) {
    printJsonObject([&](JsonWriter& out) {
      out.raw(objects.front());
      out.key("otherTargets").objects(std::span(objects).subspan(1), [&](const std::string& text) {
        out.raw(text);
      });
    });
  }
  return status;
}

void ledgerAct(const Invocation& call, const TargetSettings& target, SpoolOperated record,
               const std::function<void()>& act) {
  const Store& store = call.store();
  record.actorId = store.operatorId();
  record.target = Identifier::of(target.name);
  actAndRecord(store, record, act);
}

}  // namespace tacet
