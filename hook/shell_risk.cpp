#include "hook/shell_risk.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <utility>

#include "config/text.h"
#include "hook/shell_arguments.h"
#include "hook/shell_sql.h"
#include "hook/shell_words.h"

namespace tacet {
namespace {

/// A script inside a script (`bash -c`, `ssh`, `eval`) is read again at each level, so the levels are
/// bounded.
constexpr int kMaxScriptDepth = 8;

/// A rule with no `signs` always applies. A sign is `-x`, also among other letters; a longer option, also
/// with `=value`; or `prefix*`, the start of an operand.
struct Rule {
  std::string_view program;
  std::string_view subcommand;
  std::string_view signs;
  Risk risk;
};

constexpr auto kRules = std::to_array<Rule>({
    {"rm", "", "-r --recursive", Risk::Destructive},
    {"rimraf", "", "", Risk::Destructive},
    {"find", "", "-delete", Risk::Destructive},
    {"git", "reset", "--hard", Risk::Destructive},
    {"git", "clean", "-f --force", Risk::Destructive},
    {"git", "push", "-f --force --force-with-lease --mirror +*", Risk::Destructive},
    {"terraform", "destroy", "", Risk::Destructive},
    {"terraform", "apply", "-destroy", Risk::Destructive},
    {"tofu", "destroy", "", Risk::Destructive},
    {"tofu", "apply", "-destroy", Risk::Destructive},
    {"kubectl", "delete", "", Risk::Destructive},
    {"mkfs", "", "", Risk::Destructive},
    {"dd", "", "if=*", Risk::Destructive},
    {"aws", "s3 rm", "--recursive", Risk::Destructive},
    {"pnpm", "rimraf", "", Risk::Destructive},
    {"yarn", "rimraf", "", Risk::Destructive},

    {"rm", "", "", Risk::Delete},
    {"rmdir", "", "", Risk::Delete},
    {"unlink", "", "", Risk::Delete},
    {"git", "rm", "", Risk::Delete},
    {"git", "branch", "-d --delete", Risk::Delete},
    {"git", "push", "-d --delete :*", Risk::Delete},
    {"aws", "s3 rm", "", Risk::Delete},
    {"docker", "rm", "", Risk::Delete},
    {"docker", "volume rm", "", Risk::Delete},
    {"podman", "rm", "", Risk::Delete},
    {"podman", "volume rm", "", Risk::Delete},

    {"chmod", "", "", Risk::Permission},
    {"chown", "", "", Risk::Permission},
    {"sudo", "", "", Risk::Permission},
    {"doas", "", "", Risk::Permission},

    {"git", "config", "", Risk::Config},
    {"npm", "config", "", Risk::Config},
    {"wrangler", "secret", "", Risk::Config},
});

bool isSign(std::string_view sign, std::string_view word) {
  if (sign.ends_with('*')) return word.starts_with(sign.substr(0, sign.size() - 1));
  if (sign.size() == 2)
    return word.starts_with('-') && !word.starts_with("--") && contains(word, sign.substr(1));
  return takeUntil(word, '=') == sign;
}

bool hasSign(Words arguments, std::string_view signs) {
  bool optionsEnded = false;
  while (!arguments.empty()) {
    const std::string word = lowercased(arguments.pop());
    optionsEnded = optionsEnded || word == "--";
    if (optionsEnded && word.starts_with('-')) continue;
    for (std::string_view rest = signs; !rest.empty();) {
      if (isSign(takeUntil(rest, ' '), word)) return true;
    }
  }
  return false;
}

/// How a wrapper's last arguments are run: as they are, or joined and read by a shell.
enum class Runs : std::uint8_t { Command, Script };

/// A program that runs another, which is named after its options and `ownOperands` other words.
struct Wrapper {
  std::string_view program;
  std::string_view subcommand = {};
  int ownOperands = 0;
  Runs runs = Runs::Command;
};

constexpr auto kWrappers = std::to_array<Wrapper>({
    {"builtin"},
    {"bundle", "exec"},
    {"bunx"},
    {"busybox"},
    {"chroot", "", 1},
    {"command"},
    {"doas"},
    {"docker", "compose exec", 1},
    {"docker", "compose run", 1},
    {"docker", "exec", 1},
    {"docker", "run", 1},
    {"docker-compose", "exec", 1},
    {"docker-compose", "run", 1},
    {"env"},
    {"eval", "", 0, Runs::Script},
    {"exec"},
    {"flock", "", 1},
    {"ionice"},
    {"kubectl", "exec", 1},
    {"nice"},
    {"nohup"},
    {"npm", "exec"},
    {"npx"},
    {"pnpm", "dlx"},
    {"pnpm", "exec"},
    {"podman", "exec", 1},
    {"podman", "run", 1},
    {"poetry", "run"},
    {"python", "-m"},
    {"setsid"},
    {"ssh", "", 1, Runs::Script},
    {"stdbuf"},
    {"sudo"},
    {"time"},
    {"timeout", "", 1},
    {"uv", "run"},
    {"uvx"},
    {"watch", "", 0, Runs::Script},
    {"xargs"},
    {"yarn", "dlx"},
    {"yarn", "exec"},
});

constexpr std::string_view kShells = "sh bash dash ash ksh zsh fish su";
constexpr std::string_view kSqlClients =
    "psql pgcli mysql mariadb mycli sqlite sqlite3 duckdb sqlcmd sqlplus clickhouse clickhouse-client "
    "cockroach bq wrangler";

std::string programNamed(std::string_view word) {
  std::string_view base = word.substr(word.rfind('/') + 1);
  std::string name = lowercased(takeUntil(base, '@'));  // Package runners accept `rimraf@5`.
  if (name.starts_with("mkfs.")) return "mkfs";
  const std::string_view stem = std::string_view(name).substr(0, name.find_last_not_of("0123456789.") + 1);
  if (stem == "python" || stem == "pip") name.resize(stem.size());
  return name;
}

/// The value in `--command=value` or `-cvalue`; any other word as it is.
std::string_view withoutOptionName(std::string_view word) {
  if (word.size() < 2 || !word.starts_with('-') || word.starts_with("-- ")) return word;
  if (!word.starts_with("--")) return word.substr(2);
  takeUntil(word, '=');
  return word;
}

class Classifier {
 public:
  void readScript(std::string_view script) {
    if (depth_ > kMaxScriptDepth) return;
    ++depth_;
    forEachPipeline(script, [this](std::span<const SimpleCommand> pipeline) {
      const std::size_t inherited = input_.size();
      for (const SimpleCommand& command : pipeline) {
        input_ += command.input;
        readCommand(Words(command.words));
      }
      input_.resize(std::min(inherited, input_.size()));
    });
    --depth_;
  }

  ShellSignals signals() const {
    ShellSignals result{.risk = risk_, .programs = {}};
    for (std::size_t index = 0; index < programs_.size(); ++index) {
      if (programs_[index]) result.programs.push_back(static_cast<Program>(index));
    }
    return result;
  }

 private:
  void raise(Risk risk) { risk_ = std::max(risk_.value_or(risk), risk); }

  void readCommand(Words words) {
    while (!words.empty()) {
      const std::string program = programNamed(words.pop());
      if (const auto known = enumNamed<Program>(program)) programs_.set(static_cast<std::size_t>(*known));
      applyRules(program, words);
      readArguments(program, words);
      words = wrappedCommand(program, words);
    }
  }

  void applyRules(std::string_view program, Words arguments) {
    for (const Rule& rule : kRules) {
      if (rule.program != program) continue;
      const auto rest = afterSubcommand(rule.subcommand, program, arguments);
      if (rest && (rule.signs.empty() || hasSign(*rest, rule.signs))) raise(rule.risk);
    }
  }

  /// The programs whose arguments are more than a table row can say.
  void readArguments(std::string_view program, Words arguments) {
    if (program == "echo" || program == "printf") {
      readEcho(arguments);
    } else if (program == "export") {
      readExport(arguments);
    } else if (program == "find") {
      readFind(arguments);
    } else if (listed(kShells, program)) {
      readShell(arguments);
    } else if (listed(kSqlClients, program)) {
      readSqlClient(arguments);
    }
  }

  /// The command that `program` goes on to run. A script is read here, and leaves none.
  Words wrappedCommand(std::string_view program, Words arguments) {
    if (program == "command" && lowercased(arguments.front()) == "-v") return Words({});
    for (const Wrapper& wrapper : kWrappers) {
      auto rest =
          wrapper.program == program ? afterSubcommand(wrapper.subcommand, program, arguments) : std::nullopt;
      if (!rest) continue;
      skipOptions(program, *rest);
      for (int operand = 0; operand < wrapper.ownOperands; ++operand) {
        rest->pop();
        skipOptions(program, *rest);
      }
      if (wrapper.runs == Runs::Script) {
        readScript(rest->empty() ? takeInput() : rest->joined());
        break;
      }
      while (isAssignment(rest->front())) rest->pop();
      return *rest;
    }
    return Words({});
  }

  void readEcho(Words arguments) {
    while (listed("-n -e -ne -en", arguments.front())) arguments.pop();
    std::string text = arguments.joined();
    for (std::size_t at = text.find("\\n"); at != std::string::npos; at = text.find("\\n", at)) {
      text[at] = ' ';
      text[at + 1] = '\n';
    }
    input_.append(text).push_back('\n');
  }

  void readExport(Words arguments) {
    while (!arguments.empty()) {
      if (isAssignment(arguments.pop())) raise(Risk::Config);
    }
  }

  void readFind(Words arguments) {
    if (depth_ > kMaxScriptDepth) return;
    ++depth_;
    while (!arguments.empty()) {
      if (!listed("-exec -execdir -ok -okdir", lowercased(arguments.pop()))) continue;
      const std::string_view start = arguments.text();
      while (!arguments.empty() && !listed("; +", arguments.front())) arguments.pop();
      readCommand(Words(start.substr(0, start.size() - arguments.text().size())));
    }
    --depth_;
  }

  /// A shell runs the operand after `-c`; failing that a file, which is not opened; failing that its input.
  void readShell(Words arguments) {
    bool runsOperand = false;
    bool runsInput = false;
    bool namesFile = false;
    while (!arguments.empty()) {
      const std::string_view word = arguments.pop();
      if (word.starts_with('-') || word.starts_with('+')) {
        const std::string option = lowercased(word);
        runsOperand = runsOperand || isSign("-c", option) || option == "--command";
        runsInput = runsInput || isSign("-s", option);
        if (option.ends_with('o') && !option.starts_with("--")) arguments.pop();  // As in `-euo pipefail`.
      } else if (runsOperand) {
        readScript(word);
        return;
      } else {
        namesFile = true;  // Or a user, whom `su` lets `-c` follow.
      }
    }
    if (runsInput || !namesFile) readScript(takeInput());
  }

  void readSqlClient(Words arguments) {
    if (destroysData(takeInput())) raise(Risk::Destructive);
    while (!arguments.empty()) {
      if (destroysData(withoutOptionName(arguments.pop()))) raise(Risk::Destructive);
    }
  }

  std::string takeInput() { return std::exchange(input_, {}); }

  std::optional<Risk> risk_;
  std::bitset<kNames<Program>.size()> programs_;
  int depth_ = 0;
  /// The literal text flowing down the current pipeline. Filters are taken to pass it on, and the first
  /// shell or SQL client uses it up, so no byte is read twice at one depth.
  std::string input_;
};

}  // namespace

ShellSignals classifyCommand(std::string_view command) {
  Classifier classifier;
  classifier.readScript(command);
  return classifier.signals();
}

}  // namespace tacet
