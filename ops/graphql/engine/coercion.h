#pragma once

// Turns the values in a request into data of the declared types. Validation, variables and execution all use
// these rules, and differ only in what a variable stands for.

#include "ops/graphql/engine/schema.h"

namespace tacet::graphql {

/// A place where a variable is used.
struct VariableUse {
  const Syntax& variable;
  const Syntax* type;  ///< Null inside the value of a custom scalar.
  bool hasDefault;     ///< The place has, whatever the variable's definition says.
};

/// Everything here throws `QueryError`.
class Coercion {
 public:
  /// Nothing if the request left the variable out.
  using Variables = std::function<std::optional<Data>(const VariableUse&)>;

  /// Without `variables`, values must be constant.
  explicit Coercion(const Schema& schema, Variables variables = {})
      : schema_(schema), variables_(std::move(variables)) {}

  Data value(const Syntax& given, const Syntax& type) const;
  /// The arguments of a field or a directive, or the members of an input object, with their defaults.
  Data arguments(const Syntax& given, const Syntax& definition) const;

 private:
  std::optional<Data> variable(const VariableUse& use) const;
  std::optional<Data> scalar(const Syntax& given, const std::string& type) const;
  void checkUntyped(const Syntax& given) const;

  const Schema& schema_;
  Variables variables_;
};

/// Throws at the second of two that have one name. `what` is such as "the argument ".
void requireDistinct(const std::vector<Syntax>& all, const std::string& what);

}  // namespace tacet::graphql
