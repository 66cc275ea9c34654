#include "ops/graphql/engine/validation.h"

#include <algorithm>

#include "ops/graphql/engine/coercion.h"
#include "ops/graphql/engine/limits.h"

namespace tacet::graphql {
namespace {

/// Whether every value of the variable's type, null aside, suits the place.
bool suits(const Syntax& variable, const Syntax& place) {
  if (variable.part != place.part) return false;
  if (place.part == Part::NamedType) return variable.name == place.name;
  return (variable.type().required || !place.type().required) && suits(variable.type(), place.type());
}

bool overlap(const Syntax& one, const Syntax& other) {
  if (one.part != Part::UnionType) return admits(other, one.name);
  return std::ranges::any_of(one.children, [&](const Syntax& choice) { return admits(other, choice.name); });
}

std::string_view locationOf(Part part) {
  switch (part) {
    case Part::Operation:
      return "QUERY";
    case Part::Fragment:
      return "FRAGMENT_DEFINITION";
    case Part::Spread:
      return "FRAGMENT_SPREAD";
    case Part::InlineFragment:
      return "INLINE_FRAGMENT";
    case Part::Parameter:
      return "VARIABLE_DEFINITION";
    default:
      return "FIELD";
  }
}

/// Checks one operation, and the fragments as it uses them.
class OperationCheck {
 public:
  OperationCheck(const Schema& schema, const Document& document, const Syntax& operation)
      : schema_(schema),
        document_(document),
        operation_(operation),
        coercion_(schema, [this](const VariableUse& use) { return checkUse(use); }) {}

  std::vector<QueryError> run() {
    if (!operation_.keyword.empty() && operation_.keyword != "query")
      return {{"only queries are supported, and this is a " + operation_.keyword, operation_}};
    attempt([&] { requireDistinct(operation_.arguments, "the variable $"); });
    for (const Syntax& variable : operation_.arguments) {
      variables_.emplace(variable.name, &variable);
      attempt([&] { checkVariable(variable); });
    }
    attempt([&] { checkDirectives(operation_); });
    checkSelections(operation_, schema_.root());
    // After an error, some uses may not have been seen.
    if (!errors_.empty()) return errors_;
    for (const Syntax& variable : operation_.arguments) {
      if (!used_.contains(&variable)) errors_.emplace_back("$" + variable.name + " is never used", variable);
    }
    attempt([&] { requireMergeable(schema_, document_, operation_); });
    return errors_;
  }

 private:
  void attempt(const std::function<void()>& check) {
    try {
      if (errors_.size() <= kMaxErrors) check();
    } catch (const QueryError& error) {
      errors_.push_back(error);
    }
  }

  const Syntax& definitionOf(const Syntax& type) const {
    if (type.part == Part::ListType) return definitionOf(type.type());
    const Syntax* definition = schema_.type(type.name);
    if (definition == nullptr) throw QueryError("there is no type " + type.name, type);
    return *definition;
  }

  void checkVariable(const Syntax& variable) const {
    if (isComposite(definitionOf(variable.type())))
      throw QueryError(variable.type().innerName() + " is not an input type", variable.type());
    if (!variable.values.empty()) Coercion(schema_).value(variable.values.front(), variable.type());
    checkDirectives(variable);
  }

  /// Returns a stand-in for its value.
  Data checkUse(const VariableUse& use) {
    const std::string& name = use.variable.name;
    const auto found = variables_.find(name);
    if (found == variables_.end())
      throw QueryError("the operation does not define $" + name, {use.variable.offset, operation_.offset});
    const Syntax& variable = *found->second;
    used_.insert(&variable);
    if (use.type == nullptr) return true;
    const bool hasValue = variable.type().required || use.hasDefault ||
                          (!variable.values.empty() && variable.values.front().part != Part::Null);
    if (suits(variable.type(), *use.type) && (hasValue || !use.type->required)) return true;
    throw QueryError("$" + name + " is of type " + spelled(variable.type()) + ", where " +
                         spelled(*use.type) + " is needed",
                     {variable.offset, use.variable.offset});
  }

  void checkDirectives(const Syntax& owner) const {
    for (const Syntax& directive : owner.directives) {
      const Syntax* definition = named(schema_.directives(), directive.name);
      if (definition == nullptr) throw QueryError("there is no directive @" + directive.name, directive);
      const std::string location(locationOf(owner.part));
      if (named(definition->children, location) == nullptr)
        throw QueryError("@" + directive.name + " may not be used on " + location, directive);
      coercion_.arguments(directive, *definition);
    }
    requireDistinct(owner.directives, "the directive @");
  }

  void checkSelections(const Syntax& owner, const Syntax& type) {
    for (const Syntax& selection : owner.children) {
      attempt([&] { checkDirectives(selection); });
      attempt([&] {
        selection.part == Part::Field ? checkField(selection, type) : checkFragment(selection, type);
      });
    }
  }

  void checkField(const Syntax& field, const Syntax& parent) {
    const Syntax* definition = schema_.field(parent, field.name);
    if (definition == nullptr) {
      const char* advice =
          parent.part == Part::UnionType ? "; it is a union, so select with `... on TYPE`" : "";
      throw QueryError(parent.name + " has no field " + field.name + advice, field);
    }
    attempt([&] { coercion_.arguments(field, *definition); });
    const Syntax& type = definitionOf(definition->type());
    if (isComposite(type) == field.children.empty()) {
      throw QueryError(
          field.name + " is of type " + spelled(definition->type()) +
              (isComposite(type) ? ", so select its fields with { ... }" : ", which has no fields"),
          field);
    }
    checkSelections(field, type);
  }

  void checkFragment(const Syntax& selection, const Syntax& parent) {
    const Syntax& fragment = document_.fragmentOf(selection);
    const Syntax& type = fragment.types.empty() ? parent : definitionOf(fragment.type());
    if (!isComposite(type))
      throw QueryError("a fragment cannot be on " + type.name + ", which has no fields to select",
                       fragment.type());
    if (!overlap(type, parent))
      throw QueryError("a value of type " + parent.name + " is never of type " + type.name, selection);
    if (!used_.insert(&fragment).second) return;
    if (fragment.part == Part::Fragment) attempt([&] { checkDirectives(fragment); });
    checkSelections(fragment, type);
  }

  const Schema& schema_;
  const Document& document_;
  const Syntax& operation_;
  Coercion coercion_;
  std::map<std::string_view, const Syntax*> variables_;
  std::set<const Syntax*> used_;  ///< Variables and fragments.
  std::vector<QueryError> errors_;
};

}  // namespace

std::vector<QueryError> validate(const Schema& schema, const Document& document) {
  std::vector<QueryError> errors;
  std::set<std::pair<std::string, std::vector<std::size_t>>> seen;
  for (const Syntax& operation : document.operations()) {
    for (const QueryError& error : OperationCheck(schema, document, operation).run()) {
      if (seen.emplace(error.what(), error.offsets).second) errors.push_back(error);
    }
    if (errors.size() > kMaxErrors) break;
  }
  return errors;
}

}  // namespace tacet::graphql
