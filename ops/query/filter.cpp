#include "ops/query/filter.h"

#include "config/joining.h"
#include "config/text.h"
#include "hook/worktree/repository.h"
#include "ops/query/local_names.h"
#include "ops/query/selection.h"
#include "ops/query/session_lookup.h"
#include "ops/text/arguments.h"
#include "store/error.h"
#include "store/file.h"
#include "store/keys.h"

namespace tacet {
namespace {

template <NamedEnum E>
std::string choices() {
  return joined(kNames<E>);
}

template <NamedEnum E>
std::optional<E> choice(const Invocation& call, const std::string& name) {
  const auto text = call.value(name);
  const auto chosen = text ? enumNamed<E>(lowercased(trimmed(*text))) : std::nullopt;
  if (text && !chosen) throw Error(name + " must be one of: " + choices<E>(), Error::Kind::Usage);
  return chosen;
}

std::set<Digest> digestsOfProject(const Invocation& call, const std::string& folder) {
  const auto repository = pathExists(folder) ? Repository::containing(resolvedPath(folder)) : std::nullopt;
  if (!repository) throw Error("--project must be a folder in a git repository", Error::Kind::Usage);
  return digestsOfRepository(*repository, knownLinkKeys(call.layout(), call.settings()));
}

}  // namespace

std::vector<Option> filterOptions(FilterScope scope) {
  constexpr auto kValue = Option::Takes::Value;
  std::vector<Option> options{
      {"--since", kValue, "At or after this time: a date, or an age such as 30d", "DATE"},
      {"--until", kValue, "Before this time; a date includes that day", "DATE"},
      {"--actor", kValue, "The human's id or email address", "ID"},
      {"--runtime", kValue, "One of: " + choices<Runtime>(), "NAME"},
      {"--project", kValue, "A folder in the repository", "FOLDER"},
      {"--session", kValue, "Its id, a unique prefix, or `last`", "ID"}};
  if (scope == FilterScope::Sessions) return options;
  options.push_back({"--tool", kValue, "A tool's exact name, such as Bash", "NAME"});
  options.push_back({"--status", kValue, "A call's outcome: " + choices<CallStatus>(), "STATUS"});
  options.push_back({"--risk", kValue, "This risk or a later one of: " + choices<Risk>(), "RISK"});
  return options;
}

Filter filterFrom(const Invocation& call) {
  const Period period = periodFrom(call);
  Filter filter{.since = period.since,
                .until = period.until,
                .runtime = choice<Runtime>(call, "--runtime"),
                .status = choice<CallStatus>(call, "--status"),
                .risk = choice<Risk>(call, "--risk")};
  if (const auto name = call.value("--session"))
    filter.log = findSession(call.layout(), call.settings(), *name).path;
  if (const auto name = call.value("--actor"))
    filter.actors = spellingsOfActor(call.layout(), call.settings(), *name);
  if (const auto folder = call.value("--project")) filter.repositories = digestsOfProject(call, *folder);
  if (const auto name = call.value("--tool")) {
    filter.tool = Identifier::parse(trimmed(*name));
    if (!filter.tool)
      throw Error("--tool must be a tool's name, as `tacet stats` lists them", Error::Kind::Usage);
  }
  return filter;
}

}  // namespace tacet
