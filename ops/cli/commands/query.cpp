#include "ops/cli/commands/query.h"

#include <cstdio>

#include "config/text.h"
#include "ops/cli/given_files.h"
#include "ops/cli/terminal.h"
#include "ops/graphql/answer.h"
#include "ops/graphql/schema_text.h"
#include "ops/transcript/commands.h"

namespace tacet {
namespace {

using Takes = Option::Takes;

std::string queryOf(const Invocation& call) {
  const auto given = call.value("QUERY");
  const auto path = call.value("--file");
  if (given.has_value() == path.has_value())
    throw Error("give a query or --file; `tacet schema` shows what can be asked", Error::Kind::Usage);
  if (given && given != "-") return *given;
  const std::string text = readGivenFile(path.value_or("-"), graphql::kMaxQueryBytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw Error("the query is in UTF-16; save it as UTF-8", Error::Kind::Usage);
  return std::string(withoutBom(text));
}

JsonDocument variablesOf(const Invocation& call) {
  try {
    return JsonDocument(call.value("--variables").value_or("null"));
  } catch (const JsonError& error) {
    throw Error(std::string("--variables must be a JSON object: ") + error.what(), Error::Kind::Usage);
  }
}

int query(const Invocation& call) {
  const graphql::Response response =
      graphql::answer(call.settings(), contentAccessFor(call),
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

Option contentOption() {
  return {"--content", Takes::Nothing, "Read GraphQL's content fields from the clients' transcripts"};
}

ContentAccess contentAccessFor(const Invocation& call) {
  if (!call.has("--content")) return ContentAccess::Withheld;
  requireContentAccess(call.settings());
  return ContentAccess::Granted;
}

std::vector<Command> graphqlCommands() {
  return {{"query",
           "Answer a GraphQL query",
           {{"QUERY", Takes::Value, "Its text, or - for the standard input"},
            {"-f,--file", Takes::Value, "Read it from this file", "FILE"},
            {"--variables", Takes::Value, "Its variables, as a JSON object", "JSON"},
            {"--operation", Takes::Value, "The operation to run, if it has several", "NAME"},
            contentOption(),
            {"--json", Takes::Nothing, "Changes nothing: the answer is always JSON"}},
           query},
          {"schema", "Print the GraphQL schema", {}, printSchema}};
}

}  // namespace tacet
