#include "ops/graphql/engine/document.h"

#include <algorithm>

#include "ops/graphql/engine/coercion.h"
#include "ops/graphql/engine/limits.h"

namespace tacet::graphql {
namespace {

void requireWithin(std::size_t amount, std::size_t limit, const char* unit, std::size_t offset) {
  if (amount > limit)
    throw QueryError("the query has more than " + std::to_string(limit) + " " + unit, std::vector{offset});
}

}  // namespace

struct Document::Walk {
  std::size_t selections = 0;
  std::vector<const Syntax*> inside;
  std::set<const Syntax*> used;
};

Document::Document(std::string_view text) {
  requireWithin(text.size(), kMaxQueryBytes, "bytes", 0);
  Syntax parsed = parseQuery(text);
  std::vector<Syntax> fragments;
  for (Syntax& each : parsed.children)
    (each.part == Part::Fragment ? fragments : operations_).push_back(std::move(each));
  requireWithin(operations_.size(), kMaxOperations, "operations", 0);
  if (const Syntax* nameless = named(operations_, ""); nameless != nullptr && operations_.size() > 1)
    throw QueryError("an operation without a name must be the only one", *nameless);
  requireDistinct(operations_, "the operation ");
  requireDistinct(fragments, "the fragment ");
  for (Syntax& fragment : fragments) fragments_.try_emplace(std::string(fragment.name), std::move(fragment));

  Walk walk;
  for (const Syntax& operation : operations_) measure(operation, walk, 0);
  for (const auto& [name, fragment] : fragments_) {
    if (!walk.used.contains(&fragment)) throw QueryError("the fragment " + name + " is never used", fragment);
  }
}

const Syntax& Document::fragmentOf(const Syntax& selection) const {
  if (selection.part != Part::Spread) return selection;
  const auto found = fragments_.find(selection.name);
  if (found == fragments_.end()) throw QueryError("there is no fragment " + selection.name, selection);
  return found->second;
}

void Document::measure(const Syntax& parent, Walk& walk, std::size_t depth) const {
  walk.inside.push_back(&parent);
  for (const Syntax& selection : parent.children) {
    const Syntax& inner = fragmentOf(selection);
    const std::size_t innerDepth = depth + (selection.part == Part::Field ? 1 : 0);
    if (std::ranges::count(walk.inside, &inner) > 0)
      throw QueryError("the fragment " + inner.name + " contains itself", selection);
    requireWithin(++walk.selections, kMaxSelections, "selections, with its fragments written out",
                  selection.offset);
    requireWithin(walk.inside.size(), kMaxNesting, "levels of fields and fragments", selection.offset);
    requireWithin(innerDepth, kMaxDepth, "levels of fields", selection.offset);
    if (selection.part == Part::Spread) walk.used.insert(&inner);
    measure(inner, walk, innerDepth);
  }
  walk.inside.pop_back();
}

}  // namespace tacet::graphql
