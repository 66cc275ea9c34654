#pragma once

#include "config/settings.h"
#include "ops/graphql/engine/execution.h"
#include "ops/http/server.h"
#include "ops/query/store_access.h"

namespace tacet {

/// Runs a request over the store that `settings` names. One that only introspects opens nothing.
graphql::Response runGraphql(const Settings& settings, ContentAccess access, const graphql::Request& request);

/// Answers the body of `POST /graphql`: `{"query":…,"variables":…,"operationName":…}`. The reply is always a
/// GraphQL response, with the status 400 or 413 if the body is no such request, and otherwise 200.
/// It may be called on many threads. The caller checks who is asking.
WebReply answerGraphql(const Settings& settings, ContentAccess access, std::string_view body);

}  // namespace tacet
