#include "config/delivery.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "config/endpoint.h"

namespace tacet {
namespace {

bool printable(std::string_view text, char lowest) {
  return std::ranges::all_of(text, [lowest](char c) { return c >= lowest && c < 0x7f; });
}

bool isTableName(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.") ==
         std::string_view::npos;
}

/// As the Standard Webhooks convention writes one: `whsec_`, and at least 24 bytes in base64.
bool isWebhookSecret(std::string_view key) {
  constexpr std::string_view kPrefix = "whsec_";
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (!key.starts_with(kPrefix)) return false;
  key.remove_prefix(kPrefix.size());
  const std::string_view digits = key.substr(0, key.find_last_not_of('=') + 1);
  const std::size_t padding = key.size() - digits.size();
  return digits.size() >= 32 && key.size() % 4 == 0 && padding <= 2 &&
         digits.find_first_not_of(kDigits) == std::string_view::npos &&
         kDigits.find(digits.back()) % (std::size_t{1} << (2 * padding)) == 0;
}

bool hasBeenServed(const std::string& store) {
  return ::access((store + "/server/lock").c_str(), F_OK) == 0;
}

#define TACET_ROW(name, ...) &Settings::name,
constexpr std::array kTargetMembers{TACET_TARGETS(TACET_ROW)};
#undef TACET_ROW

std::optional<std::string> problemWith(const TargetSettings& target) {
  const auto variable = [&target](const char* suffix) { return variableFor(target.name + suffix); };
  const bool ingest = target.name == kIngestTarget;
  if (target.url.empty())
    return variable("_key") + " is set without " + variable("_url") + "; set both or neither";
  if (ingest && target.key.empty())
    return variable("_url") + " is set without " + variable("_key") + "; set both or neither";
  if (ingest && !printable(target.key, '!')) return variable("_key") + " must be one word of printable ASCII";
  if (target.takesOnlyAlerts() && !target.key.empty() && !isWebhookSecret(target.key))
    return variable("_key") + " must be `whsec_` and at least 24 bytes in base64";
  // Each of these goes into a header, or a query.
  if (!printable(target.key, ' ')) return variable("_key") + " must be printable ASCII";
  if (!printable(target.user, '!')) return variable("_user") + " must be one word of printable ASCII";
  if (!printable(target.organization, '!'))
    return variable("_org_id") + " must be one word of printable ASCII";
  if (!isTableName(target.table))
    return variable("_table") + " must be letters, digits and `_`, or DATABASE.TABLE";
  const auto endpoint = inspectUrl(target.url);
  if (!endpoint->encrypted && !endpoint->loopback && !target.allowHttp) {
    return variable("_url") + " must use https, unless it is on loopback or " + variable("_allow_http") +
           " is true";
  }
  if (!target.pin.empty() && (!isPin(target.pin) || !endpoint->encrypted))
    return variable("_pin") + " must be `sha256//` and a hash in base64, and goes only with https";
  if (!target.caFile.empty() && ::access(target.caFile.c_str(), R_OK) != 0) {
    return variable("_ca_file") + " must be a readable file";
  }
  return std::nullopt;
}

}  // namespace

std::string variableFor(std::string_view key) {
  std::string name = "TACET_";
  for (const char c : key) name += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

void decideDelivery(Settings& settings) {
  for (const auto member : kTargetMembers) {
    TargetSettings* target = &(settings.*member);
    target->hardBatches = settings.ingest.hardBatches;
    target->hardBytes = settings.ingest.hardBytes;
    // Only a server raises alerts. Elsewhere the target is inert, so that nothing waits for it.
    if (target->takesOnlyAlerts() && !hasBeenServed(settings.dir)) {
      std::erase_if(settings.problems,
                    [target](const SettingProblem& one) { return one.target == target->name; });
      continue;
    }
    target->configured = !target->url.empty() || !target->key.empty() ||
                         std::ranges::count(settings.problems, target->name, &SettingProblem::target) > 0;
    if (!target->configured || !settings.problemOf(*target).empty()) continue;
    const auto problem = problemWith(*target);
    if (problem) settings.problems.push_back({SettingProblem::Area::Delivery, *problem, target->name});
    target->active = !problem;
  }
}

std::string Settings::problemOf(const TargetSettings& target) const {
  const auto found = std::ranges::find_if(problems, [&target](const SettingProblem& problem) {
    return problem.area == SettingProblem::Area::Delivery &&
           (problem.target.empty() || problem.target == target.name);
  });
  return found == problems.end() ? "" : found->message;
}

std::vector<const TargetSettings*> Settings::targets() const {
  std::vector<const TargetSettings*> all;
  for (const auto member : kTargetMembers) all.push_back(&(this->*member));
  return all;
}

std::vector<const TargetSettings*> Settings::configuredTargets() const {
  std::vector<const TargetSettings*> configured = targets();
  std::erase_if(configured, [](const TargetSettings* target) { return !target->configured; });
  return configured;
}

std::vector<const TargetSettings*> Settings::activeTargets() const {
  std::vector<const TargetSettings*> active = targets();
  std::erase_if(active, [](const TargetSettings* target) { return !target->active; });
  return active;
}

}  // namespace tacet
