#include "hook/shell_risk.h"

#include <algorithm>
#include <bitset>
#include <set>
#include <string>
#include <utility>

#include "config/text.h"
#include "hook/patch.h"
#include "hook/reasons/command_line.h"
#include "hook/reasons/path_notes.h"
#include "hook/reasons/path_reasons.h"
#include "hook/reasons/patterns.h"
#include "hook/reasons/wrappers.h"
#include "hook/shell_sql.h"
#include "hook/shell_words.h"

namespace tacet {
namespace {

/// A script inside a script (`bash -c`, `ssh`, `eval`) is read again at each level, so the levels are
/// bounded.
constexpr int kMaxScriptDepth = 8;
constexpr std::size_t kMostNotedNames = 1024;

constexpr std::string_view kShells = "sh bash dash ash ksh zsh fish su";
constexpr std::string_view kInterpreters = "python node deno bun ruby perl php lua pwsh powershell source .";
constexpr std::string_view kDownloaders =
    "curl wget fetch http https xh aria2c nc ncat iwr irm invoke-webrequest invoke-restmethod";
constexpr std::string_view kSqlClients =
    "psql pgcli mysql mariadb mycli sqlite sqlite3 duckdb sqlcmd sqlplus clickhouse clickhouse-client "
    "cockroach bq wrangler cqlsh snowsql trino turso";

std::string_view baseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string programNamed(std::string_view word) {
  std::string_view base = baseName(word);
  std::string name = lowercased(takeUntil(base, '@'));  // Package runners accept `rimraf@5`.
  if (name.starts_with("mkfs.")) return "mkfs";
  if (name.ends_with(".exe")) name.resize(name.size() - 4);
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

/// Whether the text has the value of a variable such as `$API_KEY`, and not only its length or whether it is
/// set.
bool expandsASecret(std::string_view text) {
  for (takeUntil(text, '$'); !text.empty(); takeUntil(text, '$')) {
    if (text.starts_with('{')) text.remove_prefix(1);
    const auto name = text.substr(0, text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"));
    text.remove_prefix(name.size());
    if (fitsAny("SECRET", name) && !text.starts_with(":+") && !text.starts_with('+')) return true;
  }
  return false;
}

/// Whether a command that reads the environment's listing passes on nothing that looks like a secret.
bool filtersSecretsOut(const SimpleCommand& reader) {
  Words words(reader.words);
  const std::string program = programNamed(words.pop());
  const CommandLine line(program, words, CommandLine::Input::Given);
  if (program == "cut") return line.has("-f=1");
  if (!listed("grep egrep rg", program)) return program == "wc";
  return !line.has(
      "-v -e *key*|*token*|*secret*|*pass*|*cred*|*auth*|*api*|*aws*|*database*|.|= "
      "*openai*|*anthropic*|*gemini*|*github*|*gitlab*|*stripe*|*slack*|*azure*|*supabase*|*db_*|*postgres*");
}

/// The files that a line of Python or JavaScript opens by a literal name.
void noteFilesInCode(std::string_view code, PathNotes& paths) {
  while (!code.empty()) {
    const std::string_view call = takeUntil(code, '(');
    const bool writes = call.ends_with("writeFileSync");
    const bool opens = writes || call.ends_with("open") || call.ends_with("readFileSync");
    if (!opens || (!code.starts_with('"') && !code.starts_with('\''))) continue;
    const char quote = code.front();
    code.remove_prefix(1);
    const std::string_view path = takeUntil(code, quote);
    const bool writeMode = fitsAny(",?w*|,?a*|, ?w*|, ?a*", code.substr(0, 4));
    paths.add(writes || writeMode ? PathUse::Written : PathUse::Read, path);
  }
}

class Classifier {
 public:
  void readScript(std::string_view script) {
    if (depth_ > kMaxScriptDepth) return;
    ++depth_;
    // A script starts where its command is, and its subshells are counted afresh.
    const PathNotes::Whereabouts outside = paths_.where;
    if (!outside.steps.empty()) paths_.where.steps = {{{}, outside.steps.back().folder}};
    forEachPipeline(script, Wordless::Kept,
                    [this](std::span<const SimpleCommand> pipeline) { readPipeline(pipeline); });
    paths_.where = outside;
    --depth_;
  }

  ShellSignals signals() const {
    ShellSignals result{.risk = risk_};
    for (std::size_t index = 0; index < programs_.size(); ++index) {
      if (programs_[index]) result.programs.push_back(static_cast<Program>(index));
    }
    result.clues = {{reasons_.begin(), reasons_.end()}, paths_.take(), {names_.begin(), names_.end()}};
    return result;
  }

 private:
  /// Where the command being read stands in its pipeline.
  struct Stage {
    const SimpleCommand* command = nullptr;
    const SimpleCommand* next = nullptr;
    bool fed = false;        ///< By a pipe or a file.
    bool fetched = false;    ///< An earlier command downloads.
    bool downloads = false;  ///< This one does.
  };

  void raise(std::optional<Risk> risk) { risk_ = std::max(risk_, risk); }
  void add(CallReason reason) { reasons_.insert(reason); }

  void readPipeline(std::span<const SimpleCommand> pipeline) {
    const Stage outer = stage_;
    const std::size_t inherited = input_.size();
    bool fetched = outer.fetched;
    for (std::size_t i = 0; i < pipeline.size(); ++i) {
      const SimpleCommand& command = pipeline[i];
      stage_ = {&command, i + 1 < pipeline.size() ? &pipeline[i + 1] : nullptr,
                i > 0 || !command.sources.empty(), fetched};
      input_ += command.input;
      paths_.reach(command.subshell);
      for (Words files(command.sources); !files.empty();) paths_.add(PathUse::Read, files.pop());
      for (Words files(command.outputs); !files.empty();) paths_.add(PathUse::Written, files.pop());
      readCommand(Words(command.words), Words(command.assignments));
      fetched = fetched || stage_.downloads;
    }
    // A substitution is visited just before the command that it is part of.
    substitutionFetched_ = fetched && pipeline.back().substituted;
    input_.resize(std::min(inherited, input_.size()));
    stage_ = outer;
    stage_.downloads = stage_.downloads || fetched;
  }

  void readCommand(Words words, Words assignments) {
    const RunsOn machine = paths_.where.machine;
    if (words.empty()) readAssignments(assignments, "");
    while (!words.empty()) {
      const std::string_view spelling = words.pop();
      const std::string program = programNamed(spelling);
      noteProgram(program, spelling);
      readAssignments(assignments, program);
      auto wrapped = unwrap(program, words);
      // A wrapper is judged by its own arguments, up to the name of what it runs, so no word is read twice.
      Words after = wrapped ? wrapped->command : Words({});
      after.pop();
      readArguments(program, Words(words.text().substr(0, words.text().size() - after.text().size())));
      if (!wrapped) break;
      paths_.where.machine = std::max(paths_.where.machine, wrapped->wrapper.place);
      words = wrapped->command;
      if (wrapped->wrapper.runs == Wrapper::Runs::Script) {
        runScript(words.empty() ? takeInput() : words.joined());
        break;
      }
      const std::string_view start = words.text();
      while (isAssignment(words.front())) words.pop();
      assignments = Words(start.substr(0, start.size() - words.text().size()));
    }
    paths_.where.machine = machine;
  }

  void noteProgram(const std::string& program, std::string_view spelling) {
    if (const auto known = enumNamed<Program>(program)) programs_.set(static_cast<std::size_t>(*known));
    if (names_.size() < kMostNotedNames) names_.insert(program.substr(0, kMostNotedNames));
    if (!contains(spelling, "/")) return;
    paths_.add(PathUse::Named, spelling);
    runFile(spelling);
  }

  void readAssignments(Words assignments, std::string_view program) {
    while (!assignments.empty()) {
      std::string_view value = assignments.pop();
      const std::string_view name = takeUntil(value, '=');
      for (const VariableRule& rule : kVariableRules) {
        if (!rule.programs.empty() && !listed(rule.programs, program)) continue;
        for (std::string_view rest = rule.assignments; !rest.empty();) {
          std::string_view wanted = takeUntil(rest, ' ');
          if (fitsAny(takeUntil(wanted, '='), name) && fitsAny(wanted, value)) add(rule.reason);
        }
      }
    }
  }

  void readArguments(std::string_view program, Words arguments) {
    if (program == "echo" || program == "printf") return readEcho(arguments);
    const CommandLine line(program, arguments,
                           stage_.fed ? CommandLine::Input::Given : CommandLine::Input::None);
    if (program == "find") readFind(arguments);
    if (listed(kShells, program)) readShell(arguments);
    noteNamedPaths(program, line);
    if (line.doesNothing()) return;
    if (!listed("env printenv set", program) || stage_.next == nullptr || !filtersSecretsOut(*stage_.next))
      applyRules(line);
    readByProgram(program, arguments, line);
  }

  /// For a team's labels.
  void noteNamedPaths(std::string_view program, const CommandLine& line) {
    const bool patternFirst =
        listed("grep egrep fgrep rg ag", program) && !line.has("-e -f --regexp --files");
    for (const std::string& word : line.files(patternFirst ? "rest" : "all", line.operands())) {
      paths_.add(PathUse::Named, word);
      if (program == "git") paths_.add(PathUse::Named, word.substr(word.find(':') + 1));  // `HEAD:path`
    }
    for (const std::string& word : line.files(program == "git" ? "-C -f --*file" : "-f --*file --config", {}))
      paths_.add(PathUse::Named, word);
    for (const std::string& word : line.files("--* -v", {})) {
      if (contains(word, "/")) paths_.add(PathUse::Named, word.substr(0, word.find(':')));
    }
  }

  void applyRules(const CommandLine& line) {
    for (const auto family : commandRuleFamilies()) {
      for (const CommandRule& rule : family) {
        if (!line.match(rule)) continue;
        if (rule.reason) add(*rule.reason);
        raise(rule.risk());
      }
    }
    for (const FileRule& rule : kFileRules) {
      const auto operands = line.match(rule);
      if (!operands) continue;
      for (const std::string& file : line.files(rule.files, *operands)) paths_.add(rule.use, file);
    }
  }

  /// The programs whose arguments are more than a table row can say.
  void readByProgram(std::string_view program, Words arguments, const CommandLine& line) {
    if (listed("cd pushd popd", program)) {
      const std::string_view bare = program == "cd" ? "~" : "-";
      paths_.enter(line.operands().empty() ? bare : line.operands().front(), stage_.command->subshell);
    } else if (program == "apply_patch") {
      for (const EditTarget& edit : patchTargets(line.operands().empty() ? takeInput() : arguments.joined()))
        paths_.add(edit.action == FileAction::Deleted ? PathUse::Removed : PathUse::Written, edit.path);
    } else if (program == "export") {
      readAssignments(arguments, program);
    } else if (listed(kSqlClients, program)) {
      readSqlClient(arguments);
    } else if (listed(kDownloaders, program)) {
      if (!line.has("LOCAL")) readDownload(program, line);
    } else if (listed("iex invoke-expression", program)) {
      runInput();
    } else if (listed("pwsh powershell", program) && line.has("-c -command")) {
      runScript(line.files(line.has("-command") ? "-command" : "-c", {}).front());
    } else if (listed(kInterpreters, program)) {
      readInterpreter(line);
    }
  }

  void readEcho(Words arguments) {
    while (listed("-n -e -ne -en", arguments.front())) arguments.pop();
    std::string text = arguments.joined();
    const SimpleCommand& command = *stage_.command;
    const bool passedOn = stage_.next == nullptr || listed("head tail cut cat fold xxd od",
                                                           programNamed(Words(stage_.next->words).pop()));
    const bool shown = passedOn && command.outputs.empty() && !command.substituted;
    if (shown && expandsASecret(text)) add(CallReason::SecretRead);
    for (std::size_t at = text.find("\\n"); at != std::string::npos; at = text.find("\\n", at)) {
      text[at] = ' ';
      text[at + 1] = '\n';
    }
    input_.append(text).push_back('\n');
  }

  void readFind(Words arguments) {
    if (depth_ > kMaxScriptDepth) return;
    ++depth_;
    while (!arguments.empty()) {
      if (!listed("-exec -execdir -ok -okdir", lowercased(arguments.pop()))) continue;
      const std::string_view start = arguments.text();
      while (!arguments.empty() && !listed("; +", arguments.front())) arguments.pop();
      readCommand(Words(start.substr(0, start.size() - arguments.text().size())), Words({}));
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
        const bool letters = option.starts_with('-') && !option.starts_with("--");
        if (option == "-n") return;  // It only checks the syntax.
        runsOperand = runsOperand || (letters && contains(option, "c")) || option == "--command";
        runsInput = runsInput || (letters && contains(option, "s"));
        if (option.ends_with('o') && !option.starts_with("--")) arguments.pop();  // As in `-euo pipefail`.
      } else if (runsOperand) {
        return runScript(word);
      } else if (!std::exchange(namesFile, true)) {  // Or a user, whom `su` lets `-c` follow.
        runFile(word);
      }
    }
    if (!runsInput && namesFile) return;
    runInput();
    readScript(takeInput());
  }

  void readInterpreter(const CommandLine& line) {
    if (line.has("-c -e -E -m -p -r --eval")) {
      if (line.has("-c=$ -e=$")) runFile("$");
      for (const std::string& code : line.files("-c -e -p --eval", {})) noteFilesInCode(code, paths_);
    } else if (line.operands().empty() || line.operands().front() == "-") {
      runInput();
      noteFilesInCode(takeInput(), paths_);
    } else {
      runFile(line.operands().front());
    }
  }

  void readDownload(std::string_view program, const CommandLine& line) {
    stage_.downloads = true;
    const bool keepsName = program == "curl" ? line.has("-O --remote-name") : !line.has("-O");
    auto files = line.files(keepsName ? "all" : "-o -O --output --output-document", line.operands());
    for (Words outputs(stage_.command->outputs); !outputs.empty();) files.emplace_back(outputs.pop());
    for (const std::string& file : files) {
      if (downloaded_.size() < kMostNotedNames) downloaded_.emplace(baseName(file));
    }
  }

  void runScript(std::string_view script) {
    if (trimmed(script) == "$") runFile("$");
    readScript(script);
  }

  /// `$` is all that is left of a substitution.
  void runFile(std::string_view file) {
    if (file == "/dev/stdin") return runInput();
    if (file == "$" ? substitutionFetched_ : downloaded_.contains(baseName(file)))
      add(CallReason::RemoteCode);
  }

  void runInput() {
    const std::string_view file = Words(stage_.command->sources).front();
    if (stage_.fetched && stage_.command->input.empty()) add(CallReason::RemoteCode);
    if (!file.empty() && file != "/dev/stdin") runFile(file);
    if (stage_.command->input == "$\n") runFile("$");
  }

  void readSqlClient(Words arguments) {
    bool destroys = destroysData(takeInput());
    while (!destroys && !arguments.empty()) destroys = destroysData(withoutOptionName(arguments.pop()));
    if (!destroys) return;
    raise(Risk::Destructive);
    add(CallReason::DataDestroyed);
  }

  std::string takeInput() { return std::exchange(input_, {}); }

  std::optional<Risk> risk_;
  std::bitset<kNames<Program>.size()> programs_;
  std::set<CallReason> reasons_;
  std::set<std::string> names_;
  PathNotes paths_;

  int depth_ = 0;
  Stage stage_;
  bool substitutionFetched_ = false;
  std::set<std::string, std::less<>> downloaded_;  ///< Files' names, without their folders.
  /// The literal text flowing down the current pipeline. Filters are taken to pass it on, and the first
  /// shell or SQL client uses it up, so no byte is read twice at one depth.
  std::string input_;
};

}  // namespace

ShellSignals classifyCommand(std::string_view command) {
  Classifier classifier;
  classifier.readScript(command);
  ShellSignals signals = classifier.signals();
  signals.clues.namesTheHook = namesTheHook(command);
  return signals;
}

}  // namespace tacet
