#pragma once

#include "ops/graphql/endpoint.h"
#include "ops/graphql/engine/execution.h"
#include "ops/query/store_access.h"

namespace tacet::graphql {

/// Runs a request over the store that `settings` names. One that only introspects opens nothing.
Response answer(const Settings& settings, ContentAccess access, const Request& request);

}  // namespace tacet::graphql
