
#include <cstdio>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/remote_questions.h"
#include "ops/cli/terminal.h"
#include "ops/graphql/endpoint.h"
#include "ops/graphql/schema_text.h"
#include "ops/query/remote/remote_store.h"

namespace tacet {
namespace {

std::string queryOf(const Invocation& call) {
  const auto given = call.value("QUERY");
  const auto path = call.value("--file");
  if (given.has_value() == path.has_value())
    throw usageError("give a query or --file; `tacet schema` shows what can be asked");
  if (given && given != "-") return *given;
  const std::string text = readGivenFile(path.value_or("-"), graphql::kMaxQueryBytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw usageError("the query is in UTF-16; save it as UTF-8");
  return std::string(withoutBom(text));
}

JsonDocument variablesOf(const Invocation& call) {
  try {
    return JsonDocument(call.value("--variables").value_or("null"));
  } catch (const JsonError& error) {
    throw usageError(std::string("--variables must be a JSON object: ") + error.what());
  }
}

struct QueryAnswer {
  std::string json;
  bool ran = false;
  bool whole = false;

  static void members(auto& r, auto& each) { each("json", r.json)("ran", r.ran)("whole", r.whole); }
};

QueryAnswer answerTo(const Settings& settings, ContentAccess access, const graphql::Request& request) {
  const graphql::Response response = runGraphql(settings, access, request);
  return {response.json(), static_cast<bool>(response.data), response.errors.empty()};
}

int query(const Invocation& call) {
  const ContentAccess access = call.contentAccess();
  const std::string text = queryOf(call);
  const JsonDocument variables = variablesOf(call);
  const std::string operation = call.value("--operation").value_or("");
  RemoteStore* server = RemoteStore::current();
  const QueryAnswer answer =
      server != nullptr
          ? server->one<QueryAnswer>("graphql", "query", nameAsUtf8(text), "variables",
                                     variables.root().canonical(), "operation", nameAsUtf8(operation))
          : answerTo(call.settings(), access, {text, variables.root(), operation});
  printServersJson(answer.json);
  return !answer.ran ? 2 : answer.whole ? 0 : 1;
}

int printSchema(const Invocation& /*call*/) {
  std::fputs(graphql::schemaText().c_str(), stdout);
  return 0;
}

}  // namespace

void lookUpGraphql(LookupCall& call) {
  call.give(answerTo(
      call.settings(), ContentAccess::Withheld,
      {call.argument<std::string>("query"), JsonDocument(call.argument<std::string>("variables")).root(),
       call.argument<std::string>("operation")}));
  call.requireNoServersFiles();
}

Command queryCommand() {
  return {"query",
          "Answer a GraphQL query",
          {{"QUERY", Takes::Value, "Its text, or - for the standard input"},
           {"-f,--file", Takes::Value, "Read it from this file", "FILE"},
           {"--variables", Takes::Value, "Its variables, as a JSON object", "JSON"},
           {"--operation", Takes::Value, "The operation to run, if it has several", "NAME"},
           contentOption(),
           {"--json", Takes::Nothing, "Changes nothing: the answer is always JSON"}},
          query};
}

Command schemaCommand() {
  return {"schema", "Print the GraphQL schema", {}, printSchema};
}

}  // namespace tacet
