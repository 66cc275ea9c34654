#include "ops/query/index/model_switches.h"

#include <algorithm>

namespace tacet {
namespace {

std::string switchText(Timestamp at, const Identifier& model) {
  const std::string digits = std::to_string(std::max<Count>(0, at.ms));
  return std::string(ModelSwitches::kTimeDigits - std::min(ModelSwitches::kTimeDigits, digits.size()), '0') +
         digits + model.text();
}

}  // namespace

std::vector<std::string> ModelSwitches::InUse::switchTo(const std::optional<Identifier>& next, Timestamp at) {
  if (!next || next == model) return {};
  std::vector<std::string> switches;
  if (model) {
    switches = {switchText(since, *model), switchText(at, *next)};
    since = at;
  }
  model = next;
  return switches;
}

std::vector<std::string> ModelSwitches::add(const Record& record) {
  const Timestamp at = record.occurredAt();
  if (record.as<PromptRecorded>() != nullptr) turnAt_ = at;
  if (const auto* started = record.as<SessionStarted>()) return told_.switchTo(started->model, at);
  if (const auto* client = record.as<ClientIdentified>()) return told_.switchTo(client->model, at);
  if (const auto* ended = record.as<TurnEnded>()) return told_.switchTo(ended->model, turnAt_);
  const auto* usage = record.as<UsageRecorded>();
  const bool own = usage != nullptr && !usage->agentId && !usage->inherited && usage->counts.total() > 0;
  return own ? answered_.switchTo(usage->model, at) : std::vector<std::string>();
}

}  // namespace tacet
