#include "ops/graphql/engine/coercion.h"

#include <cstdlib>
#include <map>

#include "config/text.h"

namespace tacet::graphql {

void requireDistinct(const std::vector<Syntax>& all, const std::string& what) {
  std::map<std::string_view, std::size_t> seen;
  for (const Syntax& each : all) {
    const auto [first, isNew] = seen.emplace(each.name, each.offset);
    if (!isNew) throw QueryError(what + each.name + " is given twice", {first->second, each.offset});
  }
}

std::optional<Data> Coercion::variable(const VariableUse& use) const {
  if (!variables_) throw QueryError("a variable cannot be used in a variable's definition", use.variable);
  const auto found = variables_(use);
  if (found && found->isNull() && use.type != nullptr && use.type->required)
    throw QueryError("$" + use.variable.name + " is null, where " + spelled(*use.type) + " is needed",
                     use.variable);
  return found;
}

void Coercion::checkUntyped(const Syntax& given) const {
  if (given.part == Part::Variable) variable({given, nullptr, false});
  requireDistinct(given.arguments, "the field ");
  for (const Syntax& member : given.arguments) checkUntyped(member);
  for (const Syntax& item : given.values) checkUntyped(item);
}

std::optional<Data> Coercion::scalar(const Syntax& given, const std::string& type) const {
  const auto when = [](bool fits, const Data& data) { return fits ? std::optional(data) : std::nullopt; };
  const bool isString = given.part == Part::String || given.part == Part::JsonString;
  const bool isInt = given.part == Part::Int;
  if (type == "String") return when(isString, given.name);
  if (type == "ID") return when(isString || isInt, given.name);
  if (type == "Boolean") return when(given.part == Part::Boolean, given.name == "true");
  if (type == "Float")
    return when(isInt || given.part == Part::Float, std::strtod(given.name.c_str(), nullptr));
  if (type == "Int") {
    const auto number = isInt ? parseInteger(given.name) : std::nullopt;
    return when(number && std::in_range<std::int32_t>(*number), number);
  }
  // A custom scalar arrives as text, and its resolver judges it.
  checkUntyped(given);
  return Data(isString ? given.name : spelled(given));
}

Data Coercion::value(const Syntax& given, const Syntax& type) const {
  if (given.part == Part::Variable) return variable({given, &type, false}).value_or(Data());
  if (given.part == Part::Null) {
    if (!type.required) return {};
  } else if (type.part == Part::ListType) {
    if (given.part != Part::List) return Data::List{value(given, type.type())};
    return listOf(given.values, [&](const Syntax& item) { return value(item, type.type()); });
  } else if (const Syntax& definition = *schema_.type(type.name); definition.part == Part::InputType) {
    if (given.part == Part::Object) return arguments(given, definition);
  } else if (definition.part == Part::EnumType) {
    const bool isName = given.part == Part::Enum || given.part == Part::JsonString;
    if (isName && named(definition.children, given.name) != nullptr) return given.name;
  } else if (const auto data = scalar(given, type.name)) {
    return *data;
  }
  throw QueryError("expected a value of type " + spelled(type) + ", found " + spelled(given), given);
}

Data Coercion::arguments(const Syntax& given, const Syntax& definition) const {
  const std::string noun = given.part == Part::Object ? "field " : "argument ";
  requireDistinct(given.arguments, "the " + noun);
  for (const Syntax& argument : given.arguments) {
    if (named(definition.arguments, argument.name) == nullptr)
      throw QueryError(definition.name + " has no " + noun + argument.name, argument);
  }
  Data::Members members;
  for (const Syntax& parameter : definition.arguments) {
    const bool hasDefault = !parameter.values.empty();
    std::optional<Data> data;
    if (const Syntax* argument = named(given.arguments, parameter.name)) {
      const Syntax& written = argument->values.front();
      data = written.part == Part::Variable ? variable({written, &parameter.type(), hasDefault})
                                            : std::optional(value(written, parameter.type()));
    }
    if (!data && hasDefault) data = value(parameter.values.front(), parameter.type());
    if (data) {
      members.emplace_back(parameter.name, *data);
    } else if (parameter.type().required) {
      throw QueryError(
          definition.name + " needs the " + noun + parameter.name + " of type " + spelled(parameter.type()),
          given);
    }
  }
  return Data(std::move(members));
}

}  // namespace tacet::graphql
