#pragma once

// A command is described by data and run with typed arguments, so only one file needs the parsing library.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/settings.h"
#include "ops/query/store_access.h"
#include "ops/text/arguments.h"
#include "store/digests.h"
#include "store/json_writer.h"
#include "store/keys.h"
#include "store/layout.h"

namespace tacet {

class Index;
class People;
class Store;
struct MissingEvidence;

using Takes = Option::Takes;

/// One run of a command.
class Invocation : public Arguments {
 public:
  /// Root is kept from writing to another user's store from here on.
  explicit Invocation(Given given);
  /// For a server that runs a question for a reader.
  Invocation(Given given, Settings settings) : Arguments(std::move(given)), settings_(std::move(settings)) {}

  bool json() const { return has("--json"); }

  const Settings& settings() const { return trustworthy(settings_); }
  const Settings& settingsWithProblems() const { return settings_; }
  Layout layout() const { return Layout(settings().dir); }
  std::vector<LinkKey> linkKeys() const { return linkKeysToSearch(settings()); }
  /// Those of `--tenant`, if it is given.
  const People& people() const;
  /// Throws if `--content` is given and the settings forbid it.
  ContentAccess contentAccess() const;
  /// The store opened for writing, which creates it. A worker goes by its hook's settings, wrong ones
  /// ignored.
  const Store& store() const;
  /// If the store can be signed here. A refusal is printed.
  void sealFirst(const std::vector<SessionFile>& sessions) const;
  /// Prints a JSON object with `--json`, and otherwise the lines.
  void answer(const std::function<void(JsonWriter&)>& writeMembers,
              const std::vector<std::string>& lines) const;
  /// Hands what the command has appended over for delivery.
  void deliver() const;

 private:
  mutable std::shared_ptr<Store> store_;
  mutable std::shared_ptr<const People> people_;
  mutable std::size_t lossesTold_ = 0;
  Settings settings_;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  /// Returns the exit status: 0 done, 1 the check failed or the work is incomplete. Throws `Error`.
  std::function<int(const Invocation&)> run;
  std::vector<Command> subcommands;
  std::string group = "Commands";  ///< The heading that the help lists it under.
};

Option jsonOption();

/// Parses the arguments and runs the command that they name. Wrong usage is explained, and returns 2.
int dispatch(const std::vector<Command>& table, int argc, char** argv);

Option tenantOption();
Option contentOption();

/// Says on stderr what an answer lacks. Returns the exit status of a list or a total.
int reportMissing(const MissingEvidence& missing);
/// Prints `sentence`, or that the store is empty, which is more often a wrong setting than an answer.
void printNoMatch(const Invocation& call, Index& index, const std::string& sentence);

}  // namespace tacet
