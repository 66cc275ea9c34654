#include "ops/graphql/answer.h"

#include "ops/graphql/fields/fields.h"
#include "ops/graphql/schema_text.h"

namespace tacet::graphql {

Response answer(const Settings& settings, ContentAccess access, const Request& request) {
  RequestContext context(settings, access);
  Response response = execute(evidenceSchema(), request, describeQuery(context), context.budget());
  response.warnings = context.warnings();
  return response;
}

}  // namespace tacet::graphql
