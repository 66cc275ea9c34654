#pragma once

// One tree for queries, schemas and values. It is never deeper than `kMaxNesting`, so it can be walked by
// recursion.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "store/error.h"

namespace tacet::graphql {

enum class Part : std::uint8_t {
  Document,
  // Of a query.
  Operation,
  Fragment,
  Field,
  Spread,
  InlineFragment,
  Directive,
  Argument,  ///< Also a member of an object value.
  // Of a schema.
  ScalarType,
  ObjectType,
  UnionType,
  EnumType,
  InputType,
  DirectiveDefinition,
  Member,     ///< An object type's field, an enum's value, a union's type or a directive's location.
  Parameter,  ///< Defines an argument, an input type's field or a variable.
  // References to types.
  NamedType,
  ListType,
  // Values.
  Variable,
  Null,
  Boolean,
  Int,
  Float,
  String,
  Enum,
  JsonString,  ///< From a request's variables, where it may also stand for an enum's value.
  List,
  Object,
  // These only fill in a member of their parent.
  Name,
  Alias,
  Keyword,
  Description,
  Required,
};

struct Syntax {
  Part part{};
  bool required = false;   ///< Of a type.
  std::size_t offset = 0;  ///< In the text.
  std::string name;        ///< Also a scalar value: a string decoded, any other as written.
  std::string alias;
  std::string keyword;  ///< Of an operation. Empty for a bare selection set.
  std::string description;
  std::vector<Syntax> arguments;  ///< Each an `Argument` or a `Parameter`.
  std::vector<Syntax> directives;
  std::vector<Syntax> children;  ///< Definitions, selections or members.
  std::vector<Syntax> types;     ///< At most one: a declared type, a type condition, or a list's items.
  std::vector<Syntax> values;    ///< An argument's value, a parameter's default, or a list's items.

  const Syntax& type() const { return types.front(); }
  const std::string& responseKey() const { return alias.empty() ? name : alias; }
  /// Of a type: what is inside all its lists.
  const std::string& innerName() const { return part == Part::ListType ? type().innerName() : name; }
};

/// A fault in a request, at these offsets of its text.
class QueryError : public Error {
 public:
  QueryError(const std::string& message, std::vector<std::size_t> places)
      : Error(message, Kind::Usage), offsets(std::move(places)) {}
  QueryError(const std::string& message, const Syntax& place)
      : QueryError(message, std::vector{place.offset}) {}

  std::vector<std::size_t> offsets;
};

/// Both throw `QueryError`. A schema has no interfaces and applies no directives.
Syntax parseQuery(std::string_view text);
Syntax parseSchema(std::string_view text);

/// The first with that name, or null.
const Syntax* named(const std::vector<Syntax>& among, std::string_view name);

/// A type, a value, or a field's arguments. Arguments and members are in the order of their names.
std::string spelled(const Syntax& syntax);

}  // namespace tacet::graphql
