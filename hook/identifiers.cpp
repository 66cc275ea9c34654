#include "hook/identifiers.h"

#include <algorithm>
#include <array>

#include "config/text.h"
#include "hook/tools.h"

namespace tacet {
namespace {

bool consistsOf(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kLettersAndDigits =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// What providers and gateways put before a random part. Anthropic's are used by no model that writes its own
/// ids, while such models do imitate the others.
constexpr std::array kAnthropicPrefixes{"toolu_", "srvtoolu_"};
constexpr std::array kOtherPrefixes{"call_", "fc_",      "ctc_",  "ws_",
                                    "tool_", "tooluse_", "exec-", "chatcmpl-tool-"};
constexpr std::array<std::size_t, 2> kRandomPartLengths{22, 24};
constexpr std::size_t kLongestCounterLabel = 5;
constexpr std::size_t kMostCounterDigits = 6;

bool takePrefix(std::string_view& id, const auto& prefixes) {
  const auto found =
      std::ranges::find_if(prefixes, [id](std::string_view each) { return id.starts_with(each); });
  if (found != prefixes.end()) id.remove_prefix(std::string_view(*found).size());
  return found != prefixes.end();
}

/// Such as `7`, `b`, `mock0012` or `edit_2`.
bool isCounter(std::string_view text) {
  std::string_view label = text.substr(0, text.find_last_not_of(kDigits) + 1);
  const std::size_t digits = text.size() - label.size();
  if (digits > 0 && (label.ends_with('_') || label.ends_with('-'))) label.remove_suffix(1);
  return consistsOf(label, kLettersAndDigits) && digits <= kMostCounterDigits &&
         label.size() <= (digits > 0 ? kLongestCounterLabel : 1);
}

bool isProvidersId(std::string_view id) {
  if (takePrefix(id, kAnthropicPrefixes)) return consistsOf(id, std::string(kLettersAndDigits) + "_-");
  const bool prefixed = takePrefix(id, kOtherPrefixes);
  return isRandomId(id) || isCounter(id) ||
         (prefixed && std::ranges::count(kRandomPartLengths, id.size()) > 0 &&
          consistsOf(id, kLettersAndDigits));
}

bool isNumberedBuiltInTool(std::string_view id) {
  constexpr std::string_view kNamespace = "functions.";
  if (id.starts_with(kNamespace)) id.remove_prefix(kNamespace.size());
  return traitsOf(takeUntil(id, ':')).builtIn && id.size() <= 6 && parseInteger(id).has_value();
}

}  // namespace

bool isRandomId(std::string_view id) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::vector<std::size_t> lengths;
  for (const std::string_view group : split(id, '-')) {
    if (!consistsOf(group, kHexDigits)) return false;
    lengths.push_back(group.size());
  }
  return lengths.size() == 1 ? lengths.front() >= 7 : lengths == std::vector<std::size_t>{8, 4, 4, 4, 12};
}

std::string modelSpelling(std::string_view model) {
  std::string spelled(model);
  const std::size_t at = model.find('@');
  if (at != std::string_view::npos && consistsOf(model.substr(at + 1), kDigits)) spelled[at] = '-';
  return spelled;
}

Identifier agentIdentifier(std::string_view id, const SessionKey& key) {
  return isRandomId(id) ? key.identifier(id) : key.hidden(id);
}

Identifier taskIdentifier(std::string_view id, const SessionKey& key) {
  const bool ofACommand =
      id.size() == 9 && id.starts_with('b') && consistsOf(id, "0123456789abcdefghijklmnopqrstuvwxyz");
  return ofACommand ? key.identifier(id) : agentIdentifier(id, key);
}

Identifier callIdentifier(std::string_view id, const SessionKey& key) {
  return isProvidersId(id) || isNumberedBuiltInTool(id) ? key.identifier(id) : key.hidden(id);
}

bool showsThatItsToolExists(const CallReport& call) {
  return call.outcome.status == CallStatus::Succeeded || !call.outcome.taskId.empty() ||
         (call.outcome.status == CallStatus::Failed && call.traits.category == Category::Mcp);
}

bool namesTool(const Identifier& recorded, std::string_view tool, const SessionKey& key) {
  return recorded.digested() ? recorded == key.hidden(tool) : recorded.text() == tool;
}

}  // namespace tacet
