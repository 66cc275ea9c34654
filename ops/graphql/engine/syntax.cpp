#include "ops/graphql/engine/syntax.h"

#include <algorithm>

#include "config/joining.h"
#include "ops/graphql/engine/strings.h"

namespace tacet::graphql {
namespace {

std::vector<std::string> eachSpelled(const std::vector<Syntax>& all) {
  std::vector<std::string> parts(all.size());
  std::ranges::transform(all, parts.begin(), spelled);
  return parts;
}

}  // namespace

const Syntax* named(const std::vector<Syntax>& among, std::string_view name) {
  const auto found = std::ranges::find(among, name, &Syntax::name);
  return found == among.end() ? nullptr : &*found;
}

std::string spelled(const Syntax& syntax) {
  const char* mark = syntax.required ? "!" : "";
  switch (syntax.part) {
    case Part::ListType:
      return "[" + spelled(syntax.type()) + "]" + mark;
    case Part::Variable:
      return "$" + syntax.name;
    case Part::String:
    case Part::JsonString:
      return jsonText(syntax.name);
    case Part::List:
      return "[" + joined(eachSpelled(syntax.values)) + "]";
    case Part::Argument:
      return syntax.name + ": " + spelled(syntax.values.front());
    case Part::Field:
    case Part::Object: {
      std::vector<std::string> members = eachSpelled(syntax.arguments);
      std::ranges::sort(members);
      return "{" + joined(members) + "}";
    }
    default:
      return syntax.name + mark;
  }
}

}  // namespace tacet::graphql
