#include "hook/shell_reach.h"

#include "hook/shell_arguments.h"
#include "hook/shell_words.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxReachBytes = 256 << 10;
constexpr std::size_t kMaxReachedFolders = 16;
constexpr std::size_t kMaxReachedPaths = 256;
constexpr int kMaxInnerShells = 4;
constexpr std::size_t kLongestBracedWord = 4096;

/// Any other subcommand, and so any alias, may write stored content into the worktree.
constexpr std::string_view kGitBringsNothing =
    "add apply branch clean commit config fetch init mv push remote rm tag update-index update-ref worktree";
constexpr std::string_view kGitOnlyReads =
    "blame cat-file check-ignore describe diff for-each-ref grep log ls-files ls-remote ls-tree merge-base "
    "reflog rev-list rev-parse shortlog show show-ref status";
constexpr std::string_view kOnlyReads =
    "[ cat cd cut diff du echo false file for grep head jq ls nl popd printf pushd pwd rg sleep stat tail "
    "test "
    "tr true wc which";

/// By the bare text, since the redirection of a group or a loop belongs to no simple command.
bool mayRedirectToAFile(std::string_view command) {
  for (takeUntil(command, '>'); !command.empty(); takeUntil(command, '>')) {
    const std::string_view target = command.substr(command.starts_with(' ') ? 1 : 0);
    if (!target.starts_with("/dev/null") && !target.starts_with("&1") && !target.starts_with("&2"))
      return true;
  }
  return false;
}

/// Adds the words that `a{b,c}` stands for. Past the limit only the last word, a copy's destination, is kept.
void expandBraces(std::string_view word, std::vector<std::string>& words) {
  const bool full = words.size() >= kMaxReachedPaths;
  const std::size_t close =
      full || word.size() > kLongestBracedWord ? std::string_view::npos : word.find('}', word.find(','));
  const std::size_t open = close == std::string_view::npos ? close : word.rfind('{', close);
  if (open == std::string_view::npos || word.find(',', open) > close) {
    if (full) words.pop_back();
    words.emplace_back(word);
    return;
  }
  for (std::size_t from = open + 1; from <= close && words.size() < kMaxReachedPaths;) {
    const std::size_t to = std::min(word.find(',', from), close);
    expandBraces(
        std::string(word.substr(0, open)).append(word.substr(from, to - from)).append(word.substr(close + 1)),
        words);
    from = to + 1;
  }
}

std::vector<std::string> operandsIn(Words words) {
  std::vector<std::string> operands;
  while (!words.empty()) {
    if (const auto word = words.pop(); !word.empty() && !word.starts_with('-')) expandBraces(word, operands);
  }
  return operands;
}

/// The value of `-t`, as `cp` and its like read it.
std::string_view targetFolderIn(Words words) {
  while (!words.empty()) {
    std::string_view value = words.pop();
    const std::string_view option = takeUntil(value, '=');
    const bool isShort = option.starts_with('-') && !option.starts_with("--");
    if (option == "--target-directory" || (isShort && option.ends_with('t')))
      return value.empty() ? words.pop() : value;
    if (option.starts_with("-t")) return option.substr(2);
  }
  return {};
}

class ReachReader {
 public:
  ShellReach read(std::string_view command) {
    asksForRoot_ = contains(command, "--show-toplevel");
    reach_.onlyReads = !command.empty() && command.size() <= kMaxReachBytes && !mayRedirectToAFile(command);
    readLine(command.substr(0, kMaxReachBytes), 0);
    if (command.find("cd ", kMaxReachBytes) != std::string_view::npos) reach_.incomplete = true;
    if (reach_.onlyReads) reach_.incomplete = false;
    if (printsStoredFile_ && !reach_.onlyReads) reach_.copiesOut = true;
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
    addPaths(operandsIn(Words(command.outputs)), reach_.written);
    const bool reads = program == "git" ? readGit(words) : listed(kOnlyReads, program);
    if (!reads) reach_.onlyReads = false;
    if (fedByGit_ && (!reads || writesAFile(Words(command.outputs)))) reach_.copiesOut = true;
    if (program == "patch") reach_.appliesPatch = true;
    if (listed("cd pushd", program)) {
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
    if (listed("rm unlink", program)) {
      addPaths(operandsIn(words), reach_.removed);
    } else if (listed("cp ln install rsync mv", program)) {
      readTransfer(program, words);
    } else if (listed("tee touch truncate patch", program) ||
               (listed("sed perl", program) && inPlace(words))) {
      addPaths(operandsIn(words), reach_.written);
    }
  }

  void readTransfer(std::string_view program, Words words) {
    std::vector<std::string> sources = operandsIn(words);
    if (sources.empty()) return;
    std::string destination(program == "rsync" ? std::string_view() : targetFolderIn(words));
    if (destination.empty()) destination = sources.back();
    std::erase(sources, destination);
    addPaths({destination}, reach_.written);
    if (program == "mv") addPaths(sources, reach_.removed);
    const auto to = spelledOut(destination);
    for (const std::string& source : sources) {
      const auto from = spelledOut(program == "rsync" && source.ends_with('/') ? source + "." : source);
      if (!from || !to || reach_.transfers.size() >= kMaxReachedPaths) continue;
      reach_.transfers.emplace_back(*from, *to);
      for (const std::string& folder : reach_.folders)
        reach_.transfers.emplace_back(within(folder, *from), within(folder, *to));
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

  /// Returns whether it only reads.
  bool readGit(Words words) {
    Words rest = words;
    skipOptions("git", rest);
    enterByOption(Words(words.text().substr(0, words.text().size() - rest.text().size())));
    const std::string_view verb = rest.pop();
    if (listed("rm mv", verb)) readFileProgram(verb, rest);
    if (listed("-q --quiet", rest.front())) rest.pop();
    // A new branch with no starting point leaves every file as it is.
    const bool onlyBranches = listed("checkout switch", verb) &&
                              listed("-b -c -qb -qc", lowercased(rest.front())) &&
                              std::ranges::count(rest.text(), '\0') == 2;
    const bool reads = verb.empty() || listed(kGitOnlyReads, verb);
    if (!reads && !onlyBranches && !listed(kGitBringsNothing, verb)) reach_.bringsIn = true;
    if (verb == "apply") reach_.appliesPatch = true;
    if (verb == "cat-file" || (verb == "show" && contains(rest.text(), ":"))) printsStoredFile_ = true;
    fedByGit_ = fedByGit_ || listed("show cat-file diff diff-tree format-patch", verb) ||
                (verb == "log" && contains(" " + rest.joined(), " -p "));
    return reads && !contains(rest.text(), "--output");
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

  static std::string within(const std::string& folder, const std::string& path) {
    return path.starts_with('/') || path.starts_with('~') ? path : folder + "/" + path;
  }

  /// Subshells and branches are not told apart, so a relative path may start at any folder entered so far.
  void addFromEachFolder(const std::string& path, std::vector<std::string>& paths) const {
    const std::size_t folders = path.starts_with('/') || path.starts_with('~') ? 0 : reach_.folders.size();
    for (std::size_t i = 0; i < folders; ++i) paths.push_back(within(reach_.folders[i], path));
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

  void addPaths(const std::vector<std::string>& words, std::vector<std::string>& paths) const {
    for (const std::string& word : words) {
      const auto path = spelledOut(word);
      if (path && !path->starts_with("/dev/null") && paths.size() < kMaxReachedPaths)
        addFromEachFolder(*path, paths);
    }
  }

  ShellReach reach_;
  bool asksForRoot_ = false;
  bool printsStoredFile_ = false;  ///< Anywhere, so perhaps into a substitution.
  bool fedByGit_ = false;          ///< The pipeline so far prints stored content.
};

}  // namespace

ShellReach reachOf(std::string_view command) {
  return ReachReader().read(command);
}

}  // namespace tacet
