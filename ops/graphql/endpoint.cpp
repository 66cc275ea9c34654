#include "ops/graphql/endpoint.h"

#include "ops/graphql/fields/fields.h"
#include "ops/graphql/schema_text.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxBodyBytes = 1'000'000;

WebReply refuse(unsigned status, const std::string& message) {
  graphql::Response response;
  response.addError(message);
  return {status, response.json()};
}

}  // namespace

graphql::Response runGraphql(const Settings& settings, ContentAccess access,
                             const graphql::Request& request) {
  graphql::RequestContext context(settings, access);
  graphql::Response response =
      graphql::execute(graphql::evidenceSchema(), request, graphql::describeQuery(context), context.budget());
  response.warnings = context.warnings();
  if (context.missing().any())
    response.extend = [missing = context.missing()](JsonWriter& out) { missing.writeMember(out); };
  return response;
}

WebReply answerGraphql(const Settings& settings, ContentAccess access, std::string_view body) {
  if (body.size() > kMaxBodyBytes)
    return refuse(413, "the body has more than " + std::to_string(kMaxBodyBytes) + " bytes");
  try {
    const JsonDocument request{std::string(body)};
    const Json name = request["operationName"];
    if (!request["query"].string())
      return refuse(400, "the body must be a JSON object whose query is a string");
    if (name.given() && !name.string()) return refuse(400, "operationName must be a string");
    return {
        200,
        runGraphql(settings, access, {request["query"].text(), request["variables"], name.text()}).json()};
  } catch (const JsonError& error) {
    return refuse(400, std::string("the body cannot be read: ") + error.what());
  }
}

}  // namespace tacet
