#include "ops/graphql/engine/schema.h"

namespace tacet::graphql {
namespace {

constexpr std::string_view kImplicitFields =
    "type Implicit { __typename: String! __schema: __Schema! __type(name: String!): __Type }";

constexpr std::string_view kBuiltIn = R"(
scalar Int scalar Float scalar String scalar Boolean scalar ID

"Keeps this only if the argument is true."
directive @include(if: Boolean!) on FIELD | FRAGMENT_SPREAD | INLINE_FRAGMENT
"Leaves this out if the argument is true."
directive @skip(if: Boolean!) on FIELD | FRAGMENT_SPREAD | INLINE_FRAGMENT

type __Schema {
  description: String types: [__Type!]! queryType: __Type! mutationType: __Type subscriptionType: __Type
  directives: [__Directive!]!
}
type __Type {
  kind: __TypeKind! name: String description: String specifiedByURL: String
  fields(includeDeprecated: Boolean = false): [__Field!] interfaces: [__Type!] possibleTypes: [__Type!]
  enumValues(includeDeprecated: Boolean = false): [__EnumValue!]
  inputFields(includeDeprecated: Boolean = false): [__InputValue!] ofType: __Type isOneOf: Boolean
}
type __Field {
  name: String! description: String args(includeDeprecated: Boolean = false): [__InputValue!]! type: __Type!
  isDeprecated: Boolean! deprecationReason: String
}
type __InputValue {
  name: String! description: String type: __Type! defaultValue: String isDeprecated: Boolean!
  deprecationReason: String
}
type __EnumValue { name: String! description: String isDeprecated: Boolean! deprecationReason: String }
type __Directive {
  name: String! description: String isRepeatable: Boolean! locations: [__DirectiveLocation!]!
  args(includeDeprecated: Boolean = false): [__InputValue!]!
}
enum __TypeKind { SCALAR OBJECT INTERFACE UNION ENUM INPUT_OBJECT LIST NON_NULL }
enum __DirectiveLocation {
  QUERY MUTATION SUBSCRIPTION FIELD FRAGMENT_DEFINITION FRAGMENT_SPREAD INLINE_FRAGMENT VARIABLE_DEFINITION
  SCHEMA SCALAR OBJECT FIELD_DEFINITION ARGUMENT_DEFINITION INTERFACE UNION ENUM ENUM_VALUE INPUT_OBJECT
  INPUT_FIELD_DEFINITION
}
)";

Data describeType(const Schema& schema, const Syntax* type);

Data describeReference(const Schema& schema, const Syntax& type) {
  const Data nullable = lazy([&] {
    if (type.part == Part::NamedType) return describeType(schema, schema.type(type.name));
    return object({{"kind", "LIST"}, {"ofType", describeReference(schema, type.type())}});
  });
  return type.required ? object({{"kind", "NON_NULL"}, {"ofType", nullable}}) : nullable;
}

Data descriptionOf(const Syntax& definition) {
  return definition.description.empty() ? Data() : definition.description;
}

/// Fields, parameters, enum values or directives: each kind's type picks its own from these.
Data describeAll(const Schema& schema, const std::vector<Syntax>& all) {
  const auto describe = [&schema](const Syntax& each) {
    return object({{"name", each.name},
                   {"description", descriptionOf(each)},
                   {"args", describeAll(schema, each.arguments)},
                   {"type", each.types.empty() ? Data() : describeReference(schema, each.type())},
                   {"defaultValue", each.values.empty() ? Data() : spelled(each.values.front())},
                   {"locations", listOf(each.children, [](const Syntax& place) { return Data(place.name); })},
                   {"isDeprecated", false},
                   {"isRepeatable", false}});
  };
  return lazy([&all, describe] { return listOf(all, describe); });
}

Data describeType(const Schema& schema, const Syntax* type) {
  if (type == nullptr) return {};
  Data::Members members{{"name", type->name}, {"description", descriptionOf(*type)}};
  const auto add = [&members](const char* kind, const Data::Members& more) {
    members.emplace_back("kind", kind);
    members.insert(members.end(), more.begin(), more.end());
    return Data(std::move(members));
  };
  const auto describeChoice = [&schema](const Syntax& choice) {
    return describeType(schema, schema.type(choice.name));
  };
  switch (type->part) {
    case Part::ObjectType:
      return add("OBJECT", {{"fields", describeAll(schema, type->children)}, {"interfaces", Data::List()}});
    case Part::UnionType:
      return add("UNION", {{"possibleTypes", listOf(type->children, describeChoice)}});
    case Part::EnumType:
      return add("ENUM", {{"enumValues", describeAll(schema, type->children)}});
    case Part::InputType:
      return add("INPUT_OBJECT", {{"inputFields", describeAll(schema, type->arguments)}, {"isOneOf", false}});
    default:
      return add("SCALAR", {});
  }
}

}  // namespace

Schema::Schema(std::string_view definitions)
    : implicitFields_(parseSchema(kImplicitFields).children.front()) {
  for (const std::string_view text : {definitions, kBuiltIn}) {
    Syntax document = parseSchema(text);
    for (Syntax& each : document.children)
      (each.part == Part::DirectiveDefinition ? directives_ : types_).push_back(std::move(each));
  }
}

const Syntax* Schema::field(const Syntax& parent, std::string_view name) const {
  if (name == "__typename" || (name.starts_with("__") && &parent == &root()))
    return named(implicitFields_.children, name);
  return parent.part == Part::ObjectType ? named(parent.children, name) : nullptr;
}

Data Schema::introspection() const {
  const auto describe = [this](const Syntax& each) { return describeType(*this, &each); };
  const auto lookUp = [this](const Data& arguments) {
    return describeType(*this, type(arguments["name"].string().value_or("")));
  };
  return object({{"__type", withArguments(lookUp)},
                 {"__schema", object({{"types", lazy([this, describe] { return listOf(types_, describe); })},
                                      {"queryType", describe(root())},
                                      {"directives", describeAll(*this, directives_)}})}});
}

}  // namespace tacet::graphql
