#include "ops/graphql/engine/variables.h"

#include "ops/graphql/engine/coercion.h"
#include "ops/graphql/engine/limits.h"

namespace tacet::graphql {
namespace {

Syntax asLiteral(Json json, std::size_t nesting) {
  if (nesting > kMaxNesting) throw Error("nested deeper than " + std::to_string(kMaxNesting));
  if (const auto text = json.string()) return {.part = Part::JsonString, .name = std::string(*text)};
  if (json.isArray() || json.isObject()) {
    Syntax literal{.part = json.isArray() ? Part::List : Part::Object};
    for (const Json item : json.items()) literal.values.push_back(asLiteral(item, nesting + 1));
    for (const auto& [name, member] : json.members()) {
      literal.arguments.push_back({.part = Part::Argument, .name = std::string(name)});
      literal.arguments.back().values.push_back(asLiteral(member, nesting + 1));
    }
    return literal;
  }
  Syntax literal{.part = json.given() ? Part::Boolean : Part::Null, .name = json.canonical()};
  if (json.number())
    literal.part = literal.name.find_first_of(".e") == std::string::npos ? Part::Int : Part::Float;
  return literal;
}

}  // namespace

VariableValues readVariables(const Schema& schema, const Syntax& operation, Json given) {
  if (given.given() && !given.isObject()) throw QueryError("the variables must be a JSON object", operation);
  if (given.canonical().size() > kMaxQueryBytes)
    throw QueryError("the variables have more than " + std::to_string(kMaxQueryBytes) + " bytes", operation);
  const Coercion coercion(schema);
  VariableValues values;
  for (const Syntax& variable : operation.arguments) {
    try {
      if (const Json json = given[variable.name]; json.present()) {
        values[variable.name] = coercion.value(asLiteral(json, 1), variable.type());
      } else if (!variable.values.empty()) {
        values[variable.name] = coercion.value(variable.values.front(), variable.type());
      } else if (variable.type().required) {
        throw Error("a value of type " + spelled(variable.type()) + " must be given");
      }
    } catch (const Error& error) {
      throw QueryError("$" + variable.name + ": " + error.what(), variable);
    }
  }
  return values;
}

}  // namespace tacet::graphql
