#include "hook/reasons/path_reasons.h"

#include <algorithm>
#include <set>

#include "config/text.h"
#include "hook/reasons/patterns.h"
#include "hook/reasons/rules.h"

namespace tacet {
namespace {

/// Stands for a folder that is not known, so that the end of a path can still be matched.
constexpr std::string_view kUnknownFolder = "/$";

/// Without `.`, `..`, a last slash or last stars: `a/*` is all of `a`, and `.env*` includes `.env`.
std::string tidied(std::string_view path) {
  while (path.ends_with('*')) path.remove_suffix(1);
  std::string result;
  while (!path.empty()) {
    const std::string_view part = takeUntil(path, '/');
    if (part == ".." && !contains(result, "$")) {
      result.resize(std::min(result.rfind('/'), result.size()));
    } else if (!part.empty() && part != ".") {
      result.append("/").append(part);
    }
  }
  return result;
}

bool liesIn(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

class PathJudge {
 public:
  PathJudge(const CallClues& clues, const Workspace& workspace)
      : clues_(clues),
        workspace_(workspace),
        home_(workspace.home.empty() ? "/~" : tidied(workspace.home)),
        start_(absolute(clues.start, workspace.cwd.empty() ? kUnknownFolder : workspace.cwd)),
        reasons_(clues.reasons.begin(), clues.reasons.end()) {}

  CallReview review(std::span<const SensitiveLabel> sensitive) {
    std::set<Identifier> labels;
    for (const UsedPath& used : clues_.paths) {
      if (used.use == PathUse::Named && sensitive.empty()) continue;
      const std::string path = absolute(used.path, used.remote ? "/~" : start_);
      applyPathRules(used.use, path);
      if (used.use >= PathUse::Written) judgeChange(used, path);
      for (const SensitiveLabel& team : sensitive) {
        if (std::ranges::any_of(team.paths, [&](const auto& pattern) { return covers(pattern, path); }))
          labels.insert(team.label);
      }
    }
    for (const SensitiveLabel& team : sensitive) {
      if (std::ranges::any_of(team.programs, [&](const auto& pattern) { return runs(pattern); }))
        labels.insert(team.label);
    }
    return {{reasons_.begin(), reasons_.end()}, {labels.begin(), labels.end()}};
  }

 private:
  /// The root is spelled as the empty text.
  std::string absolute(std::string_view path, std::string_view base) const {
    if (path == "~" || path.starts_with("~/")) return tidied(home_ + std::string(path.substr(1)));
    if (path.find_first_of("/~$") == 0) return tidied(path);
    return tidied(std::string(base) + "/" + std::string(path));
  }

  /// A pattern that starts with neither `/` nor `~/` may start at any folder.
  std::string anchored(std::string_view pattern) const {
    if (pattern.starts_with("~/")) return home_ + std::string(pattern.substr(1));
    if (pattern.starts_with("./")) pattern.remove_prefix(2);
    return (pattern.starts_with('/') ? "" : "*/") + std::string(pattern);
  }

  bool fits(std::string_view patterns, std::string_view path) const {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    while (!patterns.empty()) {
      const std::string_view pattern = takeUntil(patterns, ' ');
      if (contains(pattern, "/") ? matchesPattern(anchored(pattern), path) : matchesPattern(pattern, name))
        return true;
    }
    return false;
  }

  /// Whether the path is what a team's pattern names, or lies in it, or is the folder of `folder/*`.
  bool covers(std::string_view pattern, const std::string& path) const {
    while (pattern.ends_with("/*") || pattern.ends_with("/**") || pattern.ends_with('/'))
      pattern = pattern.substr(0, pattern.rfind('/'));
    return matchesPattern(anchored(pattern) + "/*", path + "/");
  }

  bool runs(std::string_view pattern) const {
    return std::ranges::any_of(clues_.programs, [&](const std::string& program) {
      return matchesPattern(pattern.substr(pattern.rfind('/') + 1), program);
    });
  }

  void applyPathRules(PathUse use, const std::string& path) {
    for (const PathRule& rule : kPathRules) {
      const bool concerned = rule.use == PathUse::Read ? use == PathUse::Read : use >= rule.use;
      if (!concerned || !fits(rule.paths, path)) continue;
      if (rule.use == PathUse::RemovedTree ? isScratch(path) || fits(rule.except, withinProject(path))
                                           : fits(rule.except, path))
        continue;
      reasons_.insert(rule.reason);
      if (rule.reason == CallReason::AutomationChanged && clues_.namesTheHook)
        reasons_.insert(CallReason::RecorderTouched);
    }
  }

  /// A project may itself lie in a folder such as `build` or `tmp`.
  std::string_view withinProject(std::string_view path) const {
    std::size_t outer = 0;
    for (const std::string& project : workspace_.projects) {
      if (liesIn(path, tidied(project))) outer = std::max(outer, tidied(project).size());
    }
    return path.substr(outer);
  }

  void judgeChange(const UsedPath& used, const std::string& path) {
    const bool tree = used.use == PathUse::RemovedTree;
    const auto isTouched = [&](const std::string& own) {
      return !own.empty() && (liesIn(path, tidied(own)) || (tree && liesIn(tidied(own), path)));
    };
    if (!used.remote && std::ranges::any_of(workspace_.recorder, isTouched))
      reasons_.insert(CallReason::RecorderTouched);
    const bool outside =
        used.remote ? !isScratch(path) && !path.starts_with(kUnknownFolder) : isOutside(path);
    if (outside) reasons_.insert(CallReason::OutsideWorkspace);
    const auto isRemoved = [&](const std::string& project) { return liesIn(tidied(project), path); };
    if (tree && (outside || std::ranges::any_of(workspace_.projects, isRemoved)))
      reasons_.insert(CallReason::DataDestroyed);
  }

  /// The innermost of the folders that hold it decides, since a home or a project can be in `/tmp`.
  bool isScratch(const std::string& path) const {
    std::size_t kept = liesIn(path, home_) ? home_.size() : 0;
    for (const std::string& project : workspace_.projects) {
      if (liesIn(path, tidied(project))) kept = std::max(kept, project.size());
    }
    const auto holds = [&](std::string_view folder) {
      const std::string full = absolute(folder, "");
      return !folder.empty() && full.size() > kept && liesIn(path, full);
    };
    return holds(workspace_.temporary) || std::ranges::any_of(split(kScratchFolders, ' '), holds) ||
           fits("~/.claude/projects/*/memory ~/.claude/projects/*/memory/*", path);
  }

  bool isOutside(const std::string& path) const {
    if (workspace_.projects.empty() || isScratch(path)) return false;
    // Past a variable the path may lead anywhere below what comes before it.
    const std::size_t variable = path.find('$');
    const auto mayHold = [&](const std::string& project) {
      return liesIn(path, tidied(project)) ||
             (variable != std::string::npos && project.starts_with(path.substr(0, variable)));
    };
    if (std::ranges::any_of(workspace_.projects, mayHold)) return false;
    return !workspace_.isInsideAfterAll || !workspace_.isInsideAfterAll(path.empty() ? "/" : path);
  }

  const CallClues& clues_;
  const Workspace& workspace_;
  std::string home_;
  std::string start_;
  std::set<CallReason> reasons_;
};

}  // namespace

CallReview reviewClues(const CallClues& clues, const Workspace& workspace,
                       std::span<const SensitiveLabel> sensitive) {
  return PathJudge(clues, workspace).review(sensitive);
}

bool namesTheHook(std::string_view text) {
  return contains(text, "tacet-hook") || contains(text, "disableAllHooks");
}

}  // namespace tacet
