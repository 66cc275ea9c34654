#include "ops/query/filter.h"

#include "config/joining.h"
#include "config/text.h"
#include "hook/policy.h"
#include "hook/worktree/repository.h"
#include "hook/worktree/root_commit.h"
#include "ops/query/index/index.h"
#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"
#include "ops/query/repository_names.h"
#include "ops/query/scope.h"
#include "ops/query/selection.h"
#include "ops/query/session_lookup.h"
#include "ops/query/store_access.h"
#include "ops/text/wording.h"
#include "store/file.h"

namespace tacet {
namespace {

constexpr std::string_view kAnyReason = "any";
constexpr const char* kRepositoriesOption = "--project-digests";
constexpr const char* kRootTagOption = "--project-root-tag";

/// Only its `repositories` and `rootTag` are set.
Filter projectIn(const Arguments& given, const Settings& settings) {
  Filter project{.rootTag = given.value(kRootTagOption)};
  if (given.has(kRepositoriesOption)) project.repositories.emplace();
  for (const std::string& text : given.values(kRepositoriesOption))
    project.repositories->insert(wire::understood(Digest::parse(text)));
  const auto folder = given.value("--project");
  if (!folder) return project;
  if (currentScope() != nullptr) throw usageError("a server is not told a project's folder");
  const auto repository = pathExists(*folder) ? Repository::containing(resolvedPath(*folder)) : std::nullopt;
  if (!repository) throw usageError("--project must be a folder in a git repository");
  Index index(Layout(settings.dir), Look::AtChanges);
  return repositoryFilter(index, *repository, linkKeysToSearch(settings));
}

/// Has the server read those options that are `known`.
Filter fetchFilter(Arguments::Given options, const std::vector<Option>& known, FilterScope scope) {
  std::erase_if(options, [&known](const auto& option) {
    return std::ranges::count(known, option.first, &Option::name) == 0 && !isDigestedProject(option.first);
  });
  if (options.empty()) return {};
  return RemoteStore::current()->one<Filter>("filter", "options", options, "ofEvents",
                                             scope == FilterScope::Events);
}

/// A label is known if the policy has it, or some call does.
Identifier reasonOrLabel(const std::string& given, const Settings& settings) {
  if (const auto reason = enumNamed<CallReason>(lowercased(given))) return Identifier::of(nameOf(*reason));
  const auto label = Identifier::parse(given);
  if (label && (Index(Layout(settings.dir), Look::AtChanges).hasSession({.reason = label}) ||
                std::ranges::count(loadPolicy(settings).sensitive, *label, &SensitiveLabel::label) > 0))
    return *label;
  throw usageError("--reason must be `any`, a label of the policy, or one of: " + joined(kNames<CallReason>));
}

PermissionMode modeCalled(std::string_view given) {
  for (const std::string_view name : kNames<PermissionMode>) {
    if (lowercased(name) == lowercased(given)) return *enumNamed<PermissionMode>(name);
  }
  throw usageError("--mode must be one of: " + joined(kNames<PermissionMode>));
}

std::optional<std::string> namePattern(const Arguments& given, const std::string& option) {
  const auto text = given.value(option);
  if (!text) return std::nullopt;
  std::string pattern(trimmed(*text));
  std::string example = pattern;
  std::ranges::replace_if(
      example, [](char c) { return c == '*' || c == '?'; }, 'x');
  if (!Identifier::parse(example))
    throw usageError(option + " must be a name as `tacet inventory` lists them, in which * is any text");
  return pattern;
}

void addReviewTraits(Filter& filter, const Arguments& given, const Settings& settings) {
  if (const auto text = given.value("--reason")) {
    const std::string word(trimmed(*text));
    filter.risky = lowercased(word) == kAnyReason;
    if (!filter.risky) filter.reason = reasonOrLabel(word, settings);
  }
  if (const auto word = given.value("--mode")) filter.mode = modeCalled(trimmed(*word));
  filter.model = namePattern(given, "--model");
  filter.mcpServer = namePattern(given, "--mcp-server");
}

/// An id such as a login name may be someone else's in another tenant.
std::optional<Identifier> tenantOfTeam(const std::vector<const RosterRow*>& rows) {
  const bool byId =
      std::ranges::any_of(rows, [](const RosterRow* row) { return row->actor && !row->email.empty(); });
  std::set<std::optional<Identifier>> tenants;
  for (const RosterRow* row : rows) {
    if (!byId || !row->email.empty()) tenants.insert(row->tenant);
  }
  if (tenants.size() > 1 && byId) throw usageError("several tenants have that team; give --tenant");
  return tenants.size() == 1 ? *tenants.begin() : std::nullopt;
}

/// Whether an ingest key, a row of the roster or a session is of those people and that tenant.
bool matchesSomebody(const Settings& settings, const Filter& party) {
  const Layout layout(settings.dir);
  const auto hasKey = [&party](const IngestKey& key) {
    return (!party.tenant || key.tenant == party.tenant) &&
           (!party.actors || (key.actor && party.actors->contains(*key.actor)));
  };
  const auto isListed = [&party](const RosterRow& row) { return row.isAmong(*party.actors); };
  return std::ranges::any_of(ingestKeysInScope(layout), hasKey) ||
         (party.actors &&
          std::ranges::any_of(People::of(settings, party.tenant).roster().rows(), isListed)) ||
         Index(layout, Look::AtChanges).hasSession({.actors = party.actors, .tenant = party.tenant});
}

/// An address is the same person's in every tenant, but the id on their row may be someone else's in another.
std::optional<Identifier> tenantOfPerson(const Settings& settings, const People& everyone,
                                         const std::vector<const RosterRow*>& rows,
                                         const std::set<Identifier>& ids) {
  for (const RosterRow* row : rows) {
    if (!row->actor || !row->tenant) continue;
    std::set<Identifier> others;
    for (const IngestKey& key : ingestKeysInScope(Layout(settings.dir))) others.insert(key.tenant);
    for (const RosterRow& listed : everyone.roster().rows())
      others.insert(listed.tenants.begin(), listed.tenants.end());
    others.erase(*row->tenant);
    const auto isSomeoneElsesIn = [&](const Identifier& tenant) {
      const RosterRow* there = everyone.roster().byActor(*row->actor, tenant);
      return there != nullptr
                 ? there->email != row->email
                 : matchesSomebody(settings, {.actors = std::set{*row->actor}, .tenant = tenant});
    };
    if (std::ranges::none_of(others, isSomeoneElsesIn)) continue;
    std::set<Identifier> rest = ids;
    rest.erase(*row->actor);
    if (std::ranges::any_of(others, [&](const Identifier& tenant) {
          return matchesSomebody(settings, {.actors = rest, .tenant = tenant});
        }))
      throw usageError(
          "that person is in several tenants, and their id is someone else's in one; give --tenant");
    return row->tenant;
  }
  return std::nullopt;
}

constexpr const char* kMatchesNobody =
    "no key or session here is known to be of that person or tenant; check the spelling";

}  // namespace

std::vector<Option> withPartyOptions(std::vector<Option> options) {
  constexpr auto kValue = Option::Takes::Value;
  options.insert(options.end(),
                 {{"--actor", kValue, "The person's id, email address, or name on the roster", "ID"},
                  {"--team", kValue, "A team on the server's roster", "NAME"},
                  {"--tenant", kValue, "The tenant; on a server, that of the ingest key", "ID"}});
  return options;
}

std::optional<Identifier> tenantFrom(const Arguments& given) {
  const auto name = given.value("--tenant");
  auto tenant = name ? Identifier::parse(trimmed(*name)) : std::nullopt;
  if (name && !tenant) throw usageError("--tenant must be a tenant's id, such as acme");
  return tenant;
}

Filter partyFrom(const Arguments& given, const Settings& settings) {
  const auto actor = given.value("--actor");
  const auto team = given.value("--team");
  Filter party{.tenant = tenantFrom(given), .ofTeam = team && !actor};
  if (!actor && !team) return party;
  if (RemoteStore::current() != nullptr) {
    return fetchFilter(withProjectDigested(given.without("--project"), settings), withPartyOptions(),
                       FilterScope::Sessions);
  }
  const Layout layout(settings.dir);
  const People people = People::of(settings, party.tenant);
  std::vector<const RosterRow*> rows;
  if (team) {
    rows = people.inTeam(*team);
    party.actors.emplace();
    for (const RosterRow* row : rows) party.actors->insert(row->actorIds.begin(), row->actorIds.end());
  }
  if (actor) {
    std::set<Identifier> own = spellingsOfActor(layout, settings, *actor, party.tenant);
    if (team && std::ranges::none_of(rows, [&](const RosterRow* row) { return row->isAmong(own); }))
      throw usageError("that person is not in that team; give --actor or --team alone");
    party.actors = std::move(own);
    std::erase_if(rows, [&party](const RosterRow* row) { return !row->isAmong(*party.actors); });
  }
  if (party.tenant) return party;
  // An id that is given as such is looked for in every tenant.
  const auto id = Identifier::parse(trimmed(actor.value_or("")));
  if (team) {
    party.tenant = tenantOfTeam(rows);
  } else if (!id || id->digested() || !party.actors->contains(*id)) {
    party.tenant = tenantOfPerson(settings, people, rowsOfActor(people, layout, *actor), *party.actors);
  }
  return party;
}

std::optional<std::string> whyAboutNobody(const Arguments& given, const Settings& settings) {
  Arguments::Given options;
  for (const Option& option : withPartyOptions()) {
    if (const auto text = given.value(option.name)) options[option.name] = {nameAsUtf8(*text)};
  }
  if (RemoteStore* server = RemoteStore::current()) {
    const auto warnings = server->list<std::vector<std::string>>("nobody", "options", options);
    return warnings.empty() ? std::nullopt : std::optional(warnings.front());
  }
  if (currentScope() != nullptr && machinesInScope(Layout(settings.dir)).empty())
    return "no machine is within this key's scope, so the answer says nothing of anyone; ask the operator";
  if (options.empty() || matchesSomebody(settings, partyFrom(given, settings))) return std::nullopt;
  return kMatchesNobody;
}

Filter partyFrom(const std::function<std::string(const std::string& name)>& argument,
                 const Settings& settings) {
  return requiringSomebody(partyFrom(argumentsNamed(withPartyOptions(), argument), settings), settings);
}

Filter requiringSomebody(Filter filter, const Settings& settings) {
  if ((filter.actors || filter.tenant) && !matchesSomebody(settings, filter))
    throw usageError(kMatchesNobody);
  return filter;
}

Arguments argumentsNamed(const std::vector<Option>& options,
                         const std::function<std::string(const std::string& name)>& argument) {
  Arguments::Given given;
  for (const Option& option : options) {
    if (const std::string text = argument(option.name.substr(2)); !trimmed(text).empty())
      given[option.name] = {text};
  }
  return Arguments(std::move(given));
}

Filter repositoryFilter(Index& index, const Repository& repository, const std::vector<LinkKey>& keys) {
  Filter filter{.repositories = digestsOfRepository(index, repository, keys)};
  if (const auto root = keys.empty() ? std::nullopt : rootCommitOf(repository, index.layout(), keys.front()))
    filter.rootTag = std::to_string(rootTagOf(*root));
  return filter;
}

std::vector<Option> filterOptions(FilterScope scope) {
  constexpr auto kValue = Option::Takes::Value;
  std::vector<Option> options =
      withPartyOptions({{"--since", kValue, "At or after this time: a date, or an age such as 30d", "DATE"},
                        {"--until", kValue, "Before this time; a date includes that day", "DATE"},
                        {"--runtime", kValue, "The client: " + joined(kNames<Runtime>), "NAME"},
                        {"--project", kValue, "A folder in the repository", "FOLDER"},
                        {"--session", kValue, "Its id, a unique prefix, or `last`", "ID"}});
  if (scope == FilterScope::Sessions) return options;
  options.push_back({"--tool", kValue, "A tool's exact name, such as Bash", "NAME"});
  options.push_back({"--status", kValue, "A call's outcome: " + joined(kNames<CallStatus>), "STATUS"});
  options.push_back({"--risk", kValue, "This risk or a later one of: " + joined(kNames<Risk>), "RISK"});
  options.push_back({"--reason", kValue,
                     "A label, `any` for every risky act, or one of: " + joined(kNames<CallReason>),
                     "REASON"});
  options.push_back({"--mode", kValue, "The permission mode: " + joined(kNames<PermissionMode>), "MODE"});
  options.push_back({"--model", kValue, "A model that the session used; * is any text", "NAME"});
  options.push_back({"--mcp-server", kValue, "The MCP server that was called; * is any text", "NAME"});
  return options;
}

Arguments::Given withProjectDigested(const Arguments& given, const Settings& settings) {
  Arguments::Given options = given.without("--project").all();
  for (auto& [name, values] : options) std::ranges::transform(values, values.begin(), nameAsUtf8);
  const Filter project = projectIn(given, settings);
  if (!project.repositories) return options;
  std::ranges::transform(*project.repositories, std::back_inserter(options[kRepositoriesOption]),
                         &Digest::text);
  if (project.rootTag) options[kRootTagOption] = {*project.rootTag};
  return options;
}

bool isDigestedProject(std::string_view option) {
  return option == kRepositoriesOption || option == kRootTagOption;
}

Filter filterFrom(const Arguments& given, const Settings& settings, FilterScope scope) {
  if (RemoteStore::current() != nullptr)
    return fetchFilter(withProjectDigested(given, settings), filterOptions(scope), scope);
  const Layout layout(settings.dir);
  const Period period = given.period();
  Filter filter = partyFrom(given, settings);
  filter.since = period.since;
  filter.until = period.until;
  filter.runtime = given.choice<Runtime>("--runtime");
  filter.status = given.choice<CallStatus>("--status");
  filter.risk = given.choice<Risk>("--risk");
  if (const auto name = given.value("--session")) filter.log = findSession(layout, settings, *name).path;
  Filter project = projectIn(given, settings);
  filter.repositories = std::move(project.repositories);
  filter.rootTag = std::move(project.rootTag);
  if (const auto name = given.value("--tool")) {
    filter.tool = Identifier::parse(trimmed(*name));
    if (!filter.tool) throw usageError("--tool must be a tool's name, as `tacet stats` lists them");
  }
  if (scope == FilterScope::Events) addReviewTraits(filter, given, settings);
  return filter;
}

}  // namespace tacet
