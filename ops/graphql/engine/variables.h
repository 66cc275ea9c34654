#pragma once

#include <map>

#include "ops/graphql/engine/schema.h"
#include "store/json.h"

namespace tacet::graphql {

/// Without those that were left out and have no default.
using VariableValues = std::map<std::string_view, Data>;

/// Reads a request's variables for a valid operation. Throws `QueryError`.
VariableValues readVariables(const Schema& schema, const Syntax& operation, Json given);

}  // namespace tacet::graphql
