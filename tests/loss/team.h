#pragma once

// A team that is driven only through the programs' command lines, and the test's own account of what it did.

#include <set>

#include "tests/support/mock_server.h"
#include "tests/support/sandbox.h"

namespace tacet::test {

inline const std::string kServer = "server";
/// The laptops that are still in use. Eve's is retired, and the CI job has ended.
inline const Strings kLaptops{"ann", "bob"};
/// Every session in the repository `app` changes this file, and no commit holds those changes.
inline const std::string kSharedFile = "notes.txt";
/// A person wrote it.
inline const std::string kHandWrittenFile = "by-hand.c";
inline constexpr Count kOutputTokensPerTurn = 100;

/// A prompt, one call that changes one file, and a reply. Each person has one machine, of the same name.
struct Turn {
  std::string person;
  std::string session;
  std::string repository;
  std::string file;
  std::string call;
  bool pruned = false;

  std::string prompt() const { return "Make " + call; }
};

using Lines = std::set<std::string>;

/// The whole lines of every ledger and session's log in a folder, at any depth.
Lines linesUnder(const std::string& folder);
/// With modes and times, in the place of whatever `to` holds.
void copyExactly(const std::string& from, const std::string& to);

/// What happened, whatever the stores say of it now. Pruned sessions are kept apart.
struct Truth {
  std::vector<Turn> turns;
  std::vector<Turn> prunedTurns;
  std::map<std::string, Lines> lines;  ///< What each machine recorded, and the server in its own ledger.
};

/// How a turn's records leave the laptop.
enum class Route : std::uint8_t {
  Server,
  Outage,     ///< They are queued, and every request fails.
  Swallowed,  ///< Something other than the server acknowledges them.
  NotQueued,  ///< The delivery settings are absent, as in another shell.
};

class Team {
 public:
  /// Plays the team's history in `root`. It ends with a session that Bob sealed during an outage.
  Team(std::string root, Variables variables);

  /// Puts everything back as the history left it, with the server stopped.
  void reset();
  /// A server that refuses to start leaves the laptops in an outage.
  void startServer();
  void work(const Turn& turn, Route route = Route::Server);
  RunResult tacet(const std::string& place, Strings arguments, std::string_view input = {},
                  Route route = Route::Server) const;
  /// Its pauses between attempts take no time.
  RunResult flush(const std::string& laptop) const;
  /// Starts `tacet serve` or `tacet ui`. Returns what it announces, or nothing if it ended at once.
  std::optional<JsonDocument> listen(std::optional<Process>& process, const std::string& place,
                                     const std::string& command) const;
  bool takesKeyOf(const std::string& person) const;

  /// Holds a folder for the server and for each laptop in use.
  std::string folder() const { return root_ + "/team"; }
  std::string store(const std::string& place) const { return home(place) + "/store"; }
  std::string scratch(const std::string& name) const { return root_ + "/" + name; }
  /// Earlier copies of `folder()`, oldest first.
  const Strings& backups() const { return backups_; }
  /// The same, as `reset` leaves it.
  std::string healthy() const { return root_ + "/healthy"; }
  const std::string& witness() const { return witness_; }
  /// Every pruned session ended before this time, and every other began after it.
  const std::string& cutOff() const { return cutOff_; }
  /// How a healthy store says that there never was such a session.
  std::string denialOf(const std::string& session) const;
  /// For each random id of a key, a machine or a log, the person or session that it stands for.
  const std::map<std::string, std::string>& names() const { return names_; }
  const Truth& truth() const { return truth_; }
  bool workedSinceReset() const { return truth_.turns.size() > healthyTruth_.turns.size(); }

 private:
  std::string home(const std::string& place) const;
  Variables variablesOf(const std::string& place, Route route) const;
  RunResult run(const std::string& place, const Strings& command, std::string_view input, Route route) const;
  /// Throws unless it succeeds without a word on stderr.
  JsonDocument must(const std::string& place, Strings arguments) const;
  void inRepositories(const std::string& script) const;
  void setUp(const std::string& place);
  /// Two turns: one writes the session's own file, and one changes the shared file through the shell.
  void deliverSession(const std::string& person, const std::string& session, const std::string& repository);
  void backUp();
  void play();
  void learnNames();

  std::string root_;
  Variables variables_;
  MockServer outage_;
  MockServer swallower_;
  std::optional<Process> server_;
  std::string url_;
  std::string witness_;
  std::string cutOff_;
  std::string denial_;
  Strings backups_;
  std::map<std::string, std::string> names_;
  Truth truth_;
  Truth healthyTruth_;
};

}  // namespace tacet::test
