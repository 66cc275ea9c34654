#pragma once

// Gathers the paths that a command uses, following it from folder to folder.

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "hook/reasons/wrappers.h"
#include "hook/shell_risk.h"
#include "hook/shell_words.h"

namespace tacet {

/// Keeps up to 1,024 different paths of each use, so that many of one use cannot crowd out another.
class PathNotes {
 public:
  /// Where the command is. A script in a script works on a copy.
  struct Whereabouts {
    struct Step {
      Subshell subshell;
      std::string folder;
      std::string previous;
    };
    RunsOn machine = RunsOn::ThisMachine;
    std::vector<Step> steps;  ///< One for each subshell that has changed its folder, the innermost last.
  };
  Whereabouts where;

  /// Undoes the changes of folder in the subshells that have ended before this one.
  void reach(const Subshell& subshell);
  /// `-` goes back.
  void enter(std::string_view folder, const Subshell& subshell);
  void add(PathUse use, std::string_view path);

  std::vector<UsedPath> take() const { return {paths_.begin(), paths_.end()}; }

 private:
  std::string fromHere(std::string_view path) const;

  std::set<UsedPath> paths_;
  std::array<std::size_t, static_cast<std::size_t>(PathUse::RemovedTree) + 1> counts_{};
};

}  // namespace tacet
