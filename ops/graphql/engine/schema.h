#pragma once

#include "ops/graphql/engine/data.h"
#include "ops/graphql/engine/syntax.h"

namespace tacet::graphql {

/// The given types, whose root is `Query`, and those that GraphQL itself defines.
class Schema {
 public:
  /// The text is trusted: only its syntax is checked.
  explicit Schema(std::string_view definitions);

  const std::vector<Syntax>& types() const { return types_; }
  const std::vector<Syntax>& directives() const { return directives_; }
  const Syntax& root() const { return *type("Query"); }

  // Null if there is none.
  const Syntax* type(std::string_view name) const { return named(types_, name); }
  /// Also `__typename`, and the root's `__schema` and `__type`.
  const Syntax* field(const Syntax& parent, std::string_view name) const;

  /// The fields `__schema` and `__type`.
  Data introspection() const;

 private:
  std::vector<Syntax> types_;
  std::vector<Syntax> directives_;
  Syntax implicitFields_;
};

/// Whether fields are selected from it.
inline bool isComposite(const Syntax& type) {
  return type.part == Part::ObjectType || type.part == Part::UnionType;
}

/// Whether a value of that object type is also of `type`.
inline bool admits(const Syntax& type, std::string_view object) {
  return type.part == Part::UnionType ? named(type.children, object) != nullptr : type.name == object;
}

}  // namespace tacet::graphql
