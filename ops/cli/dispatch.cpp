#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "config/joining.h"
#include "config/version.h"
#include "ops/cli/commands.h"
#include "ops/text/diagnostics.h"

namespace tacet {
namespace {

void declare(CLI::App& app, const Option& option) {
  if (option.takes == Takes::Nothing) {
    app.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = app.add_option(option.name)->description(option.help)->type_name(option.placeholder);
  added->required(option.takes == Takes::RequiredValue || option.takes == Takes::RequiredValues);
  if (option.takes == Takes::Values || option.takes == Takes::RequiredValues) {
    added->expected(1, -1)->allow_extra_args(added->get_positional())->take_all();
  }
}

void declare(CLI::App& app, const std::vector<Command>& commands, const std::string& path) {
  app.require_subcommand(0, commands.empty() ? 0 : 1);
  for (const Command& command : commands) {
    CLI::App& inner = *app.add_subcommand(command.name, command.summary)->group(command.group);
    inner.footer("Examples:\n  " + joined(examplesOf(path + " " + command.name), "\n  "));
    for (const Option& option : command.options) declare(inner, option);
    declare(inner, command.subcommands, path + " " + command.name);
  }
}

int run(const CLI::App& app, const Command& command) {
  for (const Command& inner : command.subcommands) {
    if (!app.got_subcommand(inner.name)) continue;
    if (const CLI::Option* server = app.get_option_no_throw("--server");
        server != nullptr && server->count() > 0)
      throw usageError("a read key changes nothing; run `" + command.name + " " + inner.name +
                       "` on the server");
    if (const CLI::Option* bundle = app.get_option_no_throw("--bundle");
        bundle != nullptr && bundle->count() > 0)
      throw usageError("a bundle cannot be changed; run `" + command.name + " " + inner.name +
                       "` on its store");
    return run(*app.get_subcommand(inner.name), inner);
  }
  if (!command.run) {
    std::cerr << app.help();
    return 2;
  }
  Arguments::Given given;
  for (const Option& option : command.options) {
    const std::string name = option.name.substr(option.name.rfind(',') + 1);
    if (const CLI::Option* parsed = app.get_option(name); parsed->count() > 0)
      given[name] = parsed->results();
  }
  const Invocation call(std::move(given));
  const int status = command.run(call);
  call.deliver();
  return status;
}

}  // namespace

int dispatch(const std::vector<Command>& table, int argc, char** argv) {
  // Declaring every command takes longer than many of them run.
  const auto named = std::ranges::find(table, std::string_view(argc > 1 ? argv[1] : ""), &Command::name);
  const std::vector<Command> commands = named == table.end() ? table : std::vector{*named};
  CLI::App app("Shows what a coding agent did, and keeps nothing of what was said.", "tacet");
  app.set_version_flag("--version", "tacet " + std::string(version()));
  app.footer("`tacet COMMAND --help` gives a command's options and an example.");
  declare(app, commands, "tacet");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    printError(std::string(error.what()) + "; see --help");
    return 2;
  }
  return run(app, {.subcommands = commands});
}

}  // namespace tacet
