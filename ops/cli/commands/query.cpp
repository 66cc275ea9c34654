
#include <cstdio>

#include "config/text.h"
#include "ops/cli/command.h"
#include "ops/cli/commands.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/graphql/endpoint.h"
#include "ops/graphql/schema_text.h"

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

int query(const Invocation& call) {
  const graphql::Response response =
      runGraphql(call.settings(), call.contentAccess(),
                 {queryOf(call), variablesOf(call).root(), call.value("--operation").value_or("")});
  printJson(response.json());
  if (!response.data) return 2;
  return response.errors.empty() ? 0 : 1;
}

int printSchema(const Invocation& /*call*/) {
  std::fputs(graphql::schemaText().c_str(), stdout);
  return 0;
}

}  // namespace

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
