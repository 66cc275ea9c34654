#pragma once

// The rules of the specification's section 5 that need a schema. `Document` has checked the others.

#include "ops/graphql/engine/document.h"
#include "ops/graphql/engine/schema.h"

namespace tacet::graphql {

/// None if the document may be executed.
std::vector<QueryError> validate(const Schema& schema, const Document& document);

/// Throws `QueryError` if two fields claim one place in the response and differ. The operation must have
/// passed the other rules.
void requireMergeable(const Schema& schema, const Document& document, const Syntax& operation);

}  // namespace tacet::graphql
