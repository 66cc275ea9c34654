#pragma once

// A command is described by data and run with typed arguments, so only one file needs the parsing library.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "store/layout.h"
#include "store/timestamp.h"
#include "store/values.h"

namespace tacet {

class Store;

struct Option {
  enum class Takes : std::uint8_t { Nothing, Value, RequiredValue, Values, RequiredValues };

  std::string name;  ///< `--json`, `-o,--output`, or `SESSION` for a positional argument.
  Takes takes;
  std::string help;
  std::string placeholder;  ///< For its value, in the help.
};

/// One run of a command.
class Invocation {
 public:
  using Arguments = std::map<std::string, std::vector<std::string>, std::less<>>;
  explicit Invocation(Arguments given) : given_(std::move(given)), settings_(loadSettings()) {}

  /// By the last name in `Option::name`.
  bool has(std::string_view name) const { return given_.contains(name); }
  std::optional<std::string> value(std::string_view name) const;
  std::vector<std::string> values(std::string_view name) const;
  bool json() const { return has("--json"); }

  // Typed values. Nothing if the option was not given, and a usage error that names it if it is wrong.
  std::optional<std::int64_t> number(std::string_view name, std::int64_t least, std::int64_t most) const;
  std::optional<Reason> reason(std::string_view name) const;
  /// See `parseMoment`.
  std::optional<Timestamp> moment(std::string_view name) const;

  /// Throws a usage error if a setting that bears on the store is wrong: the command might act on another
  /// one.
  const Settings& settings() const;
  const Settings& settingsWithProblems() const { return settings_; }
  Layout layout() const { return Layout(settings().dir); }
  /// The store opened for writing, which creates it. A worker goes by its hook's settings, wrong ones
  /// ignored.
  const Store& store() const;
  /// Hands what the command has appended over for delivery.
  void deliver() const;

 private:
  mutable std::shared_ptr<Store> store_;
  Arguments given_;
  Settings settings_;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  /// Returns the exit status: 0 done, 1 the check failed or the work is incomplete. Throws `Error`.
  std::function<int(const Invocation&)> run;
  std::vector<Command> subcommands;
};

Option jsonOption();

/// Parses the arguments and runs the command that they name. Wrong usage is explained, and returns 2.
int dispatch(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace tacet
