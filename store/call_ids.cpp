#include "store/call_ids.h"

namespace tacet {

Identifier laterCallId(const Identifier& id, std::int64_t number) {
  return Identifier::parse(std::string(firstCallId(id)) + "[" + std::to_string(number) + "]").value_or(id);
}

std::string_view firstCallId(const Identifier& id) {
  const std::string_view text = id.text();
  return text.ends_with(']') ? text.substr(0, text.rfind('[')) : text;
}

}  // namespace tacet
