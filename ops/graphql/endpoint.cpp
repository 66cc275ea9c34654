#include "ops/graphql/endpoint.h"

#include "ops/graphql/answer.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxBodyBytes = 1'000'000;

WebReply refuse(unsigned status, const std::string& message) {
  graphql::Response response;
  response.addError(message);
  return {status, response.json()};
}

}  // namespace

WebReply answerGraphql(const Settings& settings, ContentAccess access, std::string_view body) {
  if (body.size() > kMaxBodyBytes)
    return refuse(413, "the body has more than " + std::to_string(kMaxBodyBytes) + " bytes");
  try {
    const JsonDocument request{std::string(body)};
    const Json name = request["operationName"];
    if (!request["query"].string())
      return refuse(400, "the body must be a JSON object whose query is a string");
    if (name.given() && !name.string()) return refuse(400, "operationName must be a string");
    return {200,
            graphql::answer(settings, access, {request["query"].text(), request["variables"], name.text()})
                .json()};
  } catch (const JsonError& error) {
    return refuse(400, std::string("the body cannot be read: ") + error.what());
  }
}

}  // namespace tacet
