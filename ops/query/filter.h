#pragma once

// What every front narrows its answers by, and how people spell it.

#include <functional>
#include <set>
#include <vector>

#include "config/settings.h"
#include "ops/text/arguments.h"
#include "store/risk.h"
#include "store/vocabulary.h"

namespace tacet {

class Index;
class LinkKey;
class Repository;

/// A member that is not set lets everything through.
struct Filter {
  /// An event at or after `since` and before `until`, or a session that was active in between.
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;

  // These choose sessions, and with them their events.
  std::optional<std::string> log;  ///< One session, by its `SessionFile::path`.
  std::optional<std::set<Identifier>> actors;
  std::optional<Runtime> runtime;
  std::optional<std::set<Digest>> repositories;
  std::optional<std::string> words;  ///< Each begins a word of a session's identifiers and enums.
  std::optional<Identifier> tenant;  ///< On a server, the ingest key's.

  // These choose events, and sessions that have one which fits all of them.
  std::set<std::string> actions;
  std::optional<Identifier> tool;
  std::optional<CallStatus> status;
  std::optional<Risk> risk;  ///< This or a more severe one.

  /// Of `repositories`. It chooses nothing, but rules out sessions under other link keys as missing.
  std::optional<std::string> rootTag;

  std::optional<std::string> model;  ///< A pattern. It chooses sessions.
  // These choose events, as `tool` does.
  std::optional<Identifier> reason;  ///< Or a label.
  bool risky = false;                ///< See `isRisky`.
  std::optional<PermissionMode> mode;
  std::optional<std::string> mcpServer;  ///< A pattern.

  bool ofTeam = false;  ///< `actors` are those of a team.

  /// By `LogStamp::log`. It must hold every log that shares a key with one of them: see `Index::sharedKeys`.
  std::optional<std::vector<std::int64_t>> logGroup;

  /// Whether it chooses sessions by anything but time.
  bool choosesSessions() const {
    return log || actors || runtime || repositories || words || tenant || model;
  }
  /// Whether it chooses by what calls were or did.
  bool choosesCalls() const { return tool || status || risk || reason || risky || mode || mcpServer; }
};

/// The sessions in that repository, by every name that it has had.
Filter repositoryFilter(Index& index, const Repository& repository, const std::vector<LinkKey>& keys);

/// Those, and `--actor`, `--team` and `--tenant`, which every question takes.
std::vector<Option> withPartyOptions(std::vector<Option> options = {});
/// Reads those three into `actors` and `tenant`. A team implies its tenant, and so does a person whose id is
/// someone else's in another.
Filter partyFrom(const Arguments& given, const Settings& settings);
std::optional<Identifier> tenantFrom(const Arguments& given);
/// The same from a front whose arguments have no dashes. An empty one counts as left out. Throws a usage
/// error if they match nobody.
Filter partyFrom(const std::function<std::string(const std::string& name)>& argument,
                 const Settings& settings);

/// Any options from such a front.
Arguments argumentsNamed(const std::vector<Option>& options,
                         const std::function<std::string(const std::string& name)>& argument);

/// A warning if those three match nobody, or the reader's scope has no machine. An empty answer then clears
/// nobody, so every front that takes options gives this with it.
std::optional<std::string> whyAboutNobody(const Arguments& given, const Settings& settings);
/// For a front with no place for a warning: throws a usage error if the filter's people or tenant match
/// nobody.
Filter requiringSomebody(Filter filter, const Settings& settings);

enum class FilterScope : std::uint8_t { Sessions, Events };

/// `--since`, `--until`, `--actor`, `--team`, `--tenant`, `--runtime`, `--project` and `--session`; for
/// events also `--tool`, `--status`, `--risk`, `--reason`, `--mode`, `--model` and `--mcp-server`.
std::vector<Option> filterOptions(FilterScope scope);

/// Reads those options. Throws a usage error that names a wrong one. Outside the scope of events, `--reason`
/// is left to the command, for which it is an operator's text.
Filter filterFrom(const Arguments& given, const Settings& settings,
                  FilterScope scope = FilterScope::Sessions);

/// The options for a server, which is told a project by its digests and never by its folder.
Arguments::Given withProjectDigested(const Arguments& given, const Settings& settings);
/// Whether that is an option which `withProjectDigested` adds.
bool isDigestedProject(std::string_view option);

}  // namespace tacet
