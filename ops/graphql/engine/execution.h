#pragma once

// The engine's entry point. It knows GraphQL's queries, and nothing of what they are asked about.

#include "ops/graphql/engine/limits.h"
#include "ops/graphql/engine/response.h"
#include "ops/graphql/engine/schema.h"
#include "store/json.h"

namespace tacet::graphql {

struct Request {
  std::string_view query;
  Json variables;
  std::string_view operationName;  ///< May be empty if there is one operation.
};

/// Parses, validates and runs it over `root`, which has the fields of `Query`. Whatever is wrong with the
/// request, and any `Error` from a resolver, is in the response.
Response execute(const Schema& schema, const Request& request, const Data& root, Budget& budget);

}  // namespace tacet::graphql
