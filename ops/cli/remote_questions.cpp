#include "ops/cli/remote_questions.h"

#include "ops/cli/commands.h"
#include "ops/cli/terminal.h"
#include "ops/mcp/tools.h"
#include "ops/query/filter.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/scope.h"
#include "ops/text/diagnostics.h"

namespace tacet {

template <>
struct wire::Members<Cell> {
  static void list(auto& r, auto& each) { each("text", r.text)("tone", r.tone); }
};

template <>
struct wire::Members<Printed> {
  static void list(auto& r, auto& each) {
    each("line", r.line)("table", r.table)("json", r.json)("error", r.error)("status", r.status);
  }
};

namespace {

constexpr auto kRunOnTheReader =
    nameList("sessions", "show", "events", "who", "blame", "coverage", "report", "query", "mcp");
constexpr auto kRunOnTheServer = nameList("stats", "usage", "findings", "inventory", "missing", "fleet");

/// A server takes no option that could name one of its own files.
void requireFitForServer(const Command& command, const Arguments::Given& given) {
  constexpr auto kPlaces = nameList("FILE", "FOLDER", "PATH");
  for (const auto& [name, values] : given) {
    const auto option = std::ranges::find(command.options, name, &Option::name);
    const bool fit = option != command.options.end() && name.starts_with("--") &&
                     std::ranges::count(kPlaces, option->placeholder) == 0;
    if (!fit && !isDigestedProject(name)) throw usageError(name + " cannot be used with --server");
  }
}

void lookUpOutput(LookupCall& lookup) {
  const auto name = lookup.argument<std::string>("command");
  if (std::ranges::count(kRunOnTheServer, name) == 0)
    throw Error("the server cannot answer that yet; upgrade it");
  const Command& command = *std::ranges::find(commandTable(), name, &Command::name);
  auto given = lookup.options();
  given.erase("--server");
  requireFitForServer(command, given);
  CapturedOutput output;
  try {
    output.items.push_back({.status = command.run(Invocation(std::move(given), lookup.settings()))});
  } catch (const Error& error) {
    if (output.items.empty() || lookup.namesServersFiles(error.what())) throw;
    printError(error.what());
    output.items.push_back({.status = error.kind() == Error::Kind::Usage ? 2 : 1});
  }
  lookup.giveAll(output.items);
  lookup.requireNoServersFiles();
}

void printServersTable(std::vector<std::vector<Cell>> rows,
                       const std::map<std::string, std::string>& projects) {
  Table table;
  for (std::vector<Cell>& row : rows) {
    for (const auto& [digest, folder] : projects) {
      if (!row.empty() && row.front().text == abbreviated(digest)) row.front().text = folder;
    }
    table.add(std::move(row));
  }
  table.print();
}

int runOnServer(const Command& command, const Invocation& call) {
  const Arguments::Given options = withProjectDigested(call.without("--server"), call.settings());
  requireFitForServer(command, options);
  const auto projects =
      call.value("--by") == "project" ? projectNames(call) : std::map<std::string, std::string>();
  std::optional<std::int64_t> status;
  for (Printed& printed : RemoteStore::current()->list<std::vector<Printed>>(
           "output", "command", command.name, "options", options)) {
    if (printed.line) printLine(printed.line->text, printed.line->tone);
    if (printed.table) printServersTable(std::move(*printed.table), projects);
    if (printed.json) printServersJson(*printed.json);
    if (printed.error) printError(*printed.error);
    if (printed.status) status = printed.status;
  }
  return static_cast<int>(std::clamp<std::int64_t>(wire::understood(status), 0, 2));
}

}  // namespace

void allowServer(Command& command) {
  const bool whole = std::ranges::count(kRunOnTheServer, command.name) > 0;
  if (!whole && std::ranges::count(kRunOnTheReader, command.name) == 0) return;
  command.run = [whole, local = command](const Invocation& call) {
    const auto url = call.value("--server");
    const auto runHere = [&] {
      noteIfAboutNobody(call);
      return local.run(call);
    };
    if (!url) return runHere();
    const RemoteStore server(call.settings(), *url, local.name);
    return whole ? runOnServer(local, call) : runHere();
  };
  command.options.push_back({"--server", Takes::Value, "Ask the team's server, with TACET_READ_KEY", "URL"});
}

Lookups allLookups() {
  Lookups lookups = queryLookups();
  lookups.insert(
      {{"output", lookUpOutput}, {"report", lookUpReport}, {"graphql", lookUpGraphql}, {"tool", lookUpTool}});
  return lookups;
}

void noteIfAboutNobody(const Invocation& call) {
  if (!call.has("--server") && !call.has("--actor") && !call.has("--tenant") && currentScope() == nullptr)
    return;
  if (const auto warning = whyAboutNobody(call, call.settings())) printError(*warning);
}

void noteNarrowScope() {
  if (const RemoteStore* server = RemoteStore::current(); server != nullptr && !server->readsWholeTenant())
    printError("this key reads only some people's sessions, so the answer says nothing of anyone else's");
}

}  // namespace tacet
