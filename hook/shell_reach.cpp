#include "hook/shell_reach.h"

#include "hook/shell_arguments.h"
#include "hook/shell_words.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxReachBytes = 256 << 10;
constexpr std::size_t kMaxReachedFolders = 16;
constexpr std::size_t kMaxReachedPaths = 256;
constexpr int kMaxInnerShells = 4;

/// Any other subcommand, and so any alias, may write stored content into the worktree.
constexpr std::string_view kGitBringsNothing =
    "add apply branch clean commit config fetch init mv push remote rm tag update-index update-ref worktree";
constexpr std::string_view kGitOnlyReads =
    "blame cat-file check-ignore describe diff for-each-ref grep log ls-files ls-remote ls-tree merge-base "
    "reflog rev-list rev-parse shortlog show show-ref status";
constexpr std::string_view kOnlyReads =
    "[ cat cd cut diff du echo false file grep head jq ls nl printf pwd rg sleep stat tail test tr true wc "
    "which";

class ReachReader {
 public:
  ShellReach read(std::string_view command) {
    asksForRoot_ = contains(command, "--show-toplevel");
    reach_.onlyReads = command.size() <= kMaxReachBytes;
    readLine(command.substr(0, kMaxReachBytes), 0);
    if (command.find("cd ", kMaxReachBytes) != std::string_view::npos) reach_.incomplete = true;
    return std::move(reach_);
  }

 private:
  void readLine(std::string_view line, int depth) {
    forEachPipeline(line, [&](std::span<const SimpleCommand> pipeline) {
      fedByGit_ = false;
      for (const SimpleCommand& command : pipeline) readCommand(command, depth);
    });
  }

  void readCommand(const SimpleCommand& command, int depth) {
    Words words(command.words);
    const std::string_view program = takeProgram(words);
    if (writesAFile(Words(command.outputs))) reach_.onlyReads = false;
    if (program == "git") return readGit(words, Words(command.outputs));
    if (!listed(kOnlyReads, program)) reach_.onlyReads = false;
    addPaths(Words(command.outputs), reach_.written);
    if (fedByGit_ && listed("patch tee", program)) {
      reach_.bringsIn = true;
    } else if (listed("cd pushd", program)) {
      if (words.front() == "-") return;
      skipOptions(program, words);
      enter(words.empty() ? "~" : words.front());
    } else if (listed("bash sh zsh dash", program)) {
      skipOptions(program, words);
      if (depth < kMaxInnerShells) readLine(words.front(), depth + 1);
    } else if (listed("make ninja tar npm pnpm yarn uv go cargo", program)) {
      enterByOption(words);
    } else if (program == "gh") {
      reach_.bringsIn = reach_.bringsIn || afterSubcommand("pr checkout", program, words).has_value();
    } else {
      readFileProgram(program, words);
    }
  }

  /// Moves past wrappers, and returns the name of the program that they run.
  std::string_view takeProgram(Words& words) {
    for (;;) {
      const std::string_view word = words.pop();
      const std::string_view program = word.substr(word.rfind('/') + 1);
      if (!listed("builtin command env exec nice nohup sudo time timeout xargs", program)) return program;
      if (program == "env" && listed("-C --chdir", words.front())) enterByOption(words);
      skipOptions(program, words);
      if (program == "timeout") words.pop();
      while (isAssignment(words.front())) words.pop();
    }
  }

  void readFileProgram(std::string_view program, Words words) {
    if (listed("rm unlink mv", program)) addPaths(words, reach_.removed);
    if (listed("cp ln install rsync mv", program)) {
      while (words.text().find('\0') + 1 < words.text().size()) words.pop();
      addPaths(words, reach_.written);
    } else if (listed("tee touch truncate patch", program) ||
               (listed("sed perl", program) && inPlace(words))) {
      addPaths(words, reach_.written);
    }
  }

  static bool writesAFile(Words outputs) {
    while (!outputs.empty()) {
      if (outputs.pop() != "/dev/null") return true;
    }
    return false;
  }

  static bool inPlace(Words words) {
    while (!words.empty()) {
      if (const auto word = words.pop(); word.starts_with('-') && contains(word, "i")) return true;
    }
    return false;
  }

  void readGit(Words words, Words outputs) {
    Words rest = words;
    skipOptions("git", rest);
    enterByOption(Words(words.text().substr(0, words.text().size() - rest.text().size())));
    const std::string_view verb = rest.pop();
    if (listed("rm mv", verb)) readFileProgram(verb, rest);
    // A new branch with no starting point leaves every file as it is.
    const bool onlyBranches = listed("checkout switch", verb) && listed("-b -c -qb -qc", rest.front()) &&
                              std::ranges::count(rest.text(), '\0') == 2;
    const bool copiesOut = listed("show cat-file", verb) && writesAFile(outputs);
    const bool reads = verb.empty() || listed(kGitOnlyReads, verb);
    if (copiesOut || (fedByGit_ && verb == "apply") ||
        (!reads && !onlyBranches && !listed(kGitBringsNothing, verb)))
      reach_.bringsIn = true;
    if (!reads) reach_.onlyReads = false;
    fedByGit_ = fedByGit_ || listed("show cat-file diff format-patch", verb);
  }

  void enterByOption(Words words) {
    while (!words.empty()) {
      std::string_view value = words.pop();
      if (!listed("-C --chdir --cwd --dir --directory --prefix --work-tree", takeUntil(value, '='))) continue;
      enter(value.empty() ? words.pop() : value);
    }
  }

  /// With the variables that are known replaced. Nothing if only the shell can tell what it is.
  std::optional<std::string> spelledOut(std::string_view word) const {
    std::string_view rest = word;
    const std::string_view first = takeUntil(rest, '/');
    std::string path(word);
    if (listed("$HOME ${HOME}", first)) path = "~/" + std::string(rest);
    if (listed("$PWD ${PWD}", first) || (first == "$" && asksForRoot_)) path = "./" + std::string(rest);
    return contains(path, "$") ? std::nullopt : std::optional(path);
  }

  /// Subshells and branches are not told apart, so a relative path may start at any folder entered so far.
  void addFromEachFolder(const std::string& path, std::vector<std::string>& paths) const {
    const std::size_t folders = path.starts_with('/') || path.starts_with('~') ? 0 : reach_.folders.size();
    for (std::size_t i = 0; i < folders; ++i) paths.push_back(reach_.folders[i] + "/" + path);
    paths.push_back(path);
  }

  void enter(std::string_view word) {
    const auto path = spelledOut(word);
    if (path && reach_.folders.size() < kMaxReachedFolders) {
      addFromEachFolder(*path, reach_.folders);
    } else {
      reach_.incomplete = true;
    }
  }

  void addPaths(Words words, std::vector<std::string>& paths) const {
    while (!words.empty() && paths.size() < kMaxReachedPaths) {
      const auto path = spelledOut(words.pop());
      if (path && !path->empty() && !path->starts_with('-') && !path->starts_with("/dev/null"))
        addFromEachFolder(*path, paths);
    }
  }

  ShellReach reach_;
  bool asksForRoot_ = false;
  bool fedByGit_ = false;  ///< An earlier command of the pipeline prints stored content.
};

}  // namespace

ShellReach reachOf(std::string_view command) {
  return ReachReader().read(command);
}

}  // namespace tacet
