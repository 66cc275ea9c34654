#include "hook/identifiers.h"

#include "config/text.h"
#include "hook/tools.h"

namespace tacet {
namespace {

bool consistsOf(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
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

Identifier agentIdentifier(std::string_view id, const SessionKey& key) {
  return isRandomId(id) ? key.identifier(id) : key.hidden(id);
}

Identifier taskIdentifier(std::string_view id, const SessionKey& key) {
  const bool ofACommand =
      id.size() == 9 && id.starts_with('b') && consistsOf(id, "0123456789abcdefghijklmnopqrstuvwxyz");
  return ofACommand ? key.identifier(id) : agentIdentifier(id, key);
}

Identifier callIdentifier(std::string_view id, const SessionKey& key) {
  const bool plain = id.find_first_of(".:[]") == std::string_view::npos;
  return plain || isNumberedBuiltInTool(id) ? key.identifier(id) : key.hidden(id);
}

bool showsThatItsToolExists(const CallReport& call) {
  return call.outcome.status == CallStatus::Succeeded || !call.outcome.taskId.empty() ||
         (call.outcome.status == CallStatus::Failed && call.traits.category == Category::Mcp);
}

bool namesTool(const Identifier& recorded, std::string_view tool, const SessionKey& key) {
  return recorded.digested() ? recorded == key.hidden(tool) : recorded.text() == tool;
}

}  // namespace tacet
