#include "hook/reasons/path_notes.h"

#include <utility>

namespace tacet {
namespace {

constexpr std::size_t kMostPathsOfAUse = 1024;
constexpr std::size_t kLongestNotedPath = 1024;
constexpr std::size_t kMostSteps = 16;

}  // namespace

void PathNotes::reach(const Subshell& subshell) {
  while (!where.steps.empty() && where.steps.back().subshell.depth >= subshell.depth &&
         where.steps.back().subshell != subshell)
    where.steps.pop_back();
}

void PathNotes::enter(std::string_view folder, const Subshell& subshell) {
  auto& steps = where.steps;
  if (steps.empty()) steps.push_back({subshell});
  if (steps.back().subshell != subshell && steps.size() < kMostSteps)
    steps.push_back({subshell, steps.back().folder});
  std::string next = folder == "-" ? steps.back().previous : fromHere(folder);
  if (next.size() > kLongestNotedPath) next = "$";
  steps.back().previous = std::exchange(steps.back().folder, std::move(next));
}

std::string PathNotes::fromHere(std::string_view path) const {
  std::string_view rest = path;
  const std::string_view first = takeUntil(rest, '/');
  if (listed("$HOME ${HOME}", first)) return "~/" + std::string(rest);
  const bool here = listed("$PWD ${PWD}", first);
  const bool rooted = !here && path.find_first_of("/~$") == 0;
  const std::string folder = rooted || where.steps.empty() ? "" : where.steps.back().folder;
  return (folder.empty() ? "" : folder + "/") + (here ? "./" + std::string(rest) : std::string(path));
}

void PathNotes::add(PathUse use, std::string_view path) {
  if (path.empty() || path == "-" || path.size() > kLongestNotedPath) return;
  // What a container does to its own files is gone with it.
  if (where.machine == RunsOn::Container && use > PathUse::Read) use = PathUse::Named;
  std::size_t& count = counts_.at(static_cast<std::size_t>(use));
  if (count < kMostPathsOfAUse &&
      paths_.insert({use, fromHere(path), where.machine == RunsOn::OtherMachine}).second)
    ++count;
}

}  // namespace tacet
