// The specification compares fields in pairs, which takes quadratic time. Both of its conditions are
// equivalences, so here each field is compared with the first of its group, in a pass for each condition.

#include "ops/graphql/engine/validation.h"

namespace tacet::graphql {
namespace {

struct Selected {
  const Syntax* field;
  const Syntax* parent;  ///< The type that it is selected from.
  const Syntax* type;
};
using Group = std::vector<Selected>;

class MergeCheck {
 public:
  MergeCheck(const Schema& schema, const Document& document) : schema_(schema), document_(document) {}

  void requireOneShape(const Group& group) const {
    for (const Selected& each : group) {
      if (!sameShape(*group.front().type, *each.type))
        refuse(group.front(), each,
               "has the types " + spelled(*group.front().type) + " and " + spelled(*each.type));
    }
    for (const auto& [key, inner] : groupsUnder(group)) requireOneShape(inner);
  }

  /// Fields of two object types never meet, so they may differ. A union's own field meets them all.
  void requireOneCall(const Group& group) const {
    std::map<std::string_view, Group> byParent;
    for (const Selected& each : group) byParent[each.parent->name].push_back(each);
    for (const auto& [parent, meeting] : byParent) {
      const Selected& first = meeting.front();
      for (const Selected& each : first.parent->part == Part::UnionType ? group : meeting) {
        if (each.field == first.field) continue;
        if (each.field->name != first.field->name)
          refuse(first, each, "names both " + first.field->name + " and " + each.field->name);
        if (argumentsOf(*each.field) != argumentsOf(*first.field))
          refuse(first, each, "has differing arguments");
      }
      for (const auto& [key, inner] : groupsUnder(meeting)) requireOneCall(inner);
    }
  }

 private:
  using Groups = std::map<std::string_view, Group>;

  [[noreturn]] static void refuse(const Selected& one, const Selected& other, const std::string& problem) {
    throw QueryError(one.field->responseKey() + " " + problem + "; give one of them an alias",
                     {one.field->offset, other.field->offset});
  }

  const std::string& argumentsOf(const Syntax& field) const {
    const auto [entry, isNew] = arguments_.try_emplace(&field);
    if (isNew) entry->second = spelled(field);
    return entry->second;
  }

  bool sameShape(const Syntax& one, const Syntax& other) const {
    if (one.part != other.part || one.required != other.required) return false;
    if (one.part == Part::ListType) return sameShape(one.type(), other.type());
    return one.name == other.name ||
           (isComposite(*schema_.type(one.name)) && isComposite(*schema_.type(other.name)));
  }

  Groups groupsUnder(const Group& group) const {
    Groups groups;
    for (const Selected& each : group) collect(*each.field, *schema_.type(each.type->innerName()), groups);
    return groups;
  }

  void collect(const Syntax& owner, const Syntax& type, Groups& groups) const {
    for (const Syntax& selection : owner.children) {
      if (selection.part == Part::Field) {
        groups[selection.responseKey()].push_back(
            {&selection, &type, &schema_.field(type, selection.name)->type()});
      } else {
        const Syntax& fragment = document_.fragmentOf(selection);
        collect(fragment, fragment.types.empty() ? type : *schema_.type(fragment.type().name), groups);
      }
    }
  }

  const Schema& schema_;
  const Document& document_;
  mutable std::map<const Syntax*, std::string> arguments_;
};

}  // namespace

void requireMergeable(const Schema& schema, const Document& document, const Syntax& operation) {
  const Syntax type{.part = Part::NamedType, .name = schema.root().name};
  const Group root{{&operation, &schema.root(), &type}};
  const MergeCheck check(schema, document);
  check.requireOneCall(root);
  check.requireOneShape(root);
}

}  // namespace tacet::graphql
