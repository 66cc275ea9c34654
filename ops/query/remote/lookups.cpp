#include "ops/query/remote/lookups.h"

#include "config/text.h"
#include "ops/query/coverage/reviews.h"
#include "ops/query/coverage/session_checks.h"
#include "ops/query/people.h"
#include "ops/query/remote/wire_types.h"
#include "ops/query/scope.h"
#include "ops/query/session_lookup.h"
#include "ops/team/shared_link_keys.h"
#include "store/file.h"
#include "store/keys.h"
#include "store/log.h"
#include "store/server_state.h"

namespace tacet {
namespace {

/// Past SQLite's own limits a query fails, which the index would take for a fault and build itself again.
constexpr std::size_t kMostNamesInAList = 10'000;
constexpr std::size_t kLongestPattern = 200;

template <class T>
void requireAtMost(std::size_t most, const std::optional<T>& given) {
  if (given && given->size() > most) throw usageError("a list or a pattern in that question is too long");
}

void lookUpDoubts(LookupCall& call) {
  const auto reliance = call.argument<Reliance>("reliance");
  requireAtMost(kMostNamesInAList, std::optional(reliance.linkKeyIds));
  call.giveAll(
      doubtsAbout(call.index(), call.filter(), reliance, call.argument<std::optional<Count>>("mostPruned")));
}

/// The ids of the link keys that only machines outside the scope have shared.
std::set<std::string> linkKeysOfOthers(const Layout& server) {
  const std::string folder = sharedLinkKeysFolder(server) + "/";
  std::set<std::string> ids;
  for (const std::string& name : listFolder(folder)) ids.insert(readFile(folder + name).value_or(""));
  if (ids.empty()) return ids;
  for (const IngestKey& key : ingestKeysInScope(server))
    ids.erase(readFile(folder + key.id.text()).value_or(""));
  // A machine may give one of the team's as its own.
  const auto shared = ServerState::shared(server);
  const ServerState& state = *shared;
  for (const Identifier& id : state.facts().linkKeys) ids.erase(id.text());
  return ids;
}

void welcomeReader(LookupCall& call) {
  const Layout server(call.settings().dir);
  const std::set<std::string> withheld = linkKeysOfOthers(server);
  wire::Welcome welcome{.wholeTenant = !currentScope()->actors};
  for (const LinkKey& key : knownLinkKeys(server, call.settings())) {
    if (!withheld.contains(key.id().text())) welcome.linkKeys.push_back(key.secret());
  }
  call.give(welcome);
}

void lookUpFilter(LookupCall& call) {
  call.give(filterFrom(Arguments(call.options()), call.settings(),
                       call.argument<bool>("ofEvents") ? FilterScope::Events : FilterScope::Sessions));
}

void lookUpEvents(LookupCall& call) {
  const EventPage page{
      call.argument<bool>("newestFirst") ? Order::NewestFirst : Order::OldestFirst,
      call.argument<std::optional<Count>>("limit").value_or(std::numeric_limits<Count>::max()),
      call.argument<Count>("offset"), call.argument<std::optional<EventCursor>>("after"),
      call.argument<Count>("firstSeq")};
  call.giveAll(call.index().events(call.filter(), page));
}

/// A line that is no record goes as an empty one, since it may hold anything.
void lookUpLog(LookupCall& call) {
  const Filter filter = call.filter();
  if (!filter.log) throw usageError("name a session");
  for (const ListedSession& listed : call.index().sessions(filter)) {
    const auto file = File::openToRead(listed.file.path);
    if (!file) continue;
    Count unread = forEachRecord(LineReader(*file), [&call](const Record& /*record*/, std::string_view line) {
      call.give(std::string(line));
    });
    for (; unread > 0; --unread) call.give(std::string());
  }
}

}  // namespace

Index& LookupCall::index() {
  if (!index_) index_ = std::make_unique<Index>(Layout(settings_.dir), Look::AtChanges);
  return *index_;
}

Filter LookupCall::filter() const {
  auto given = argument<Filter>("filter");
  if (given.log && !given.log->starts_with(Layout(settings_.dir).machines()))
    throw usageError("that is no log");
  requireAtMost(kMostNamesInAList, given.actors);
  requireAtMost(kMostNamesInAList, given.repositories);
  requireAtMost(kMostNamesInAList, std::optional(given.actions));
  for (const auto& pattern : {given.model, given.mcpServer, given.words})
    requireAtMost(kLongestPattern, pattern);
  return given;
}

Arguments::Given LookupCall::options() const {
  auto given = argument<Arguments::Given>("options");
  for (const auto& [name, values] : given) {
    if (values.empty()) throw usageError("an option has no value");
    requireAtMost(kMostNamesInAList, std::optional(values));
  }
  return given;
}

bool LookupCall::namesServersFiles(std::string_view text) const {
  const std::string root = Layout(settings_.dir).root();
  return std::ranges::any_of(std::array{"/machines/", "/sessions/", "/server/"},
                             [&](const char* folder) { return contains(text, root + folder); });
}

void LookupCall::requireNoServersFiles() const {
  if (namesServersFiles(answer_))
    throw Error("an answer was withheld, since it tells of a fault in " + Layout(settings_.dir).machines() +
                "/; `tacet verify` finds it");
}

Lookups queryLookups() {
  using Digests = std::set<Digest>;
  return {
      {"welcome", welcomeReader},
      {"filter", lookUpFilter},
      {"nobody",
       [](LookupCall& c) {
         if (const auto warning = whyAboutNobody(Arguments(c.options()), c.settings())) c.give(*warning);
       }},
      {"people",
       [](LookupCall& c) {
         c.giveAll(People::of(c.settings(), c.argument<std::optional<Identifier>>("tenant")).roster().rows());
       }},
      {"events", lookUpEvents},
      {"log", lookUpLog},
      {"session",
       [](LookupCall& c) {
         c.give(findSession(c.index(), c.settings(), c.argument<std::string>("name"), c.filter()));
       }},
      {"sessions",
       [](LookupCall& c) {
         c.giveAll(c.index().sessions(c.filter(), c.argument<std::optional<Count>>("most")));
       }},
      {"sessionCounts",
       [](LookupCall& c) {
         const SessionCounts counts = c.index().countSessions(c.filter());
         c.giveAll(std::array{counts.all, counts.incomplete});
       }},
      {"recheck", [](LookupCall& c) { c.give(Count{c.index().recheck(c.filter()) ? 1 : 0}); }},
      {"extents", [](LookupCall& c) { c.giveAll(c.index().extents()); }},
      {"changesTo", [](LookupCall& c) { c.giveAll(c.index().changesTo(c.argument<Digests>("digests"))); }},
      {"changesLeaving",
       [](LookupCall& c) { c.giveAll(c.index().changesLeaving(c.argument<Digests>("digests"))); }},
      {"sessionsThatMade",
       [](LookupCall& c) {
         c.giveAll(c.index().sessionsThatMade(c.argument<std::vector<std::string>>("commits")));
       }},
      {"repositoriesWithRoot",
       [](LookupCall& c) { c.giveAll(c.index().repositoriesWithRoot(c.argument<Digest>("root"))); }},
      {"rootsOf", [](LookupCall& c) { c.giveAll(c.index().rootsOf(c.argument<Digest>("repository"))); }},
      {"repositoriesChangedIn",
       [](LookupCall& c) {
         c.giveAll(
             c.index().repositoriesChangedIn(c.argument<Digest>("worktree"), c.argument<Timestamp>("since")));
       }},
      {"reviewed",
       [](LookupCall& c) {
         c.giveAll(reviewedAmong(c.index(), c.argument<std::vector<std::string>>("ids")));
       }},
      {"doubts", lookUpDoubts},
      {"checkedSessions", lookUpCheckedSessions},
  };
}

}  // namespace tacet
