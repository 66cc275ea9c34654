#pragma once

#include "ops/graphql/engine/schema.h"

namespace tacet::graphql {

/// What `tacet schema` prints.
std::string schemaText();
const Schema& evidenceSchema();

}  // namespace tacet::graphql
