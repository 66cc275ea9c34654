#include "store/call_ids.h"

namespace tacet {

Identifier laterCallId(const Identifier& id, std::int64_t number) {
  return Identifier::parse(std::string(firstCallId(id)) + "[" + std::to_string(number) + "]").value_or(id);
}

std::string_view firstCallId(const Identifier& id) {
  const std::string_view text = id.text();
  return text.ends_with(']') ? text.substr(0, text.rfind('[')) : text;
}

bool isCounterId(const Identifier& id) {
  const std::string_view text = id.text();
  const std::string_view stem = text.substr(0, text.find_last_not_of("0123456789") + 1);
  const std::size_t digits = text.size() - stem.size();
  const bool named =
      stem.empty() || stem.ends_with(':') || stem.ends_with("call_") || stem.ends_with("tool_");
  return id.digested() || (named && digits >= 1 && digits <= 4);
}

}  // namespace tacet
