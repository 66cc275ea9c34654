#include "hook/reasons/file_tools.h"

#include "hook/patch.h"
#include "hook/reasons/path_reasons.h"
#include "hook/shell_arguments.h"

namespace tacet {
namespace {

/// The other search tools show only names.
constexpr std::string_view kSearchesOfContent = "Grep grep rg grep_search search_file_content search_files";
constexpr std::string_view kPathMembers =
    "file_path filePath path paths absolute_path notebook_path target_file dir_path";
/// Each narrows a search to some files of its folder.
constexpr std::string_view kFilterMembers = "glob include include_pattern file_glob";
constexpr std::size_t kMostToolPaths = 1024;
constexpr std::size_t kLongestToolPath = 4096;

}  // namespace

CallClues cluesOfFileTool(const CallReport& call, Json input) {
  CallClues clues;
  const auto add = [&clues](PathUse use, std::string_view path) {
    if (!path.empty() && path.size() <= kLongestToolPath && clues.paths.size() < kMostToolPaths)
      clues.paths.push_back({use, std::string(path)});
  };
  const auto edits = call.edits.empty() ? patchTargets(input["patch"].text()) : call.edits;
  for (const EditTarget& edit : edits)
    add(edit.action == FileAction::Deleted ? PathUse::Removed : PathUse::Written, edit.path);
  clues.namesTheHook = namesTheHook(input.text());

  const bool reads = call.traits.category == Category::File ||
                     (listed(kSearchesOfContent, call.tool) && input["target"].text() != "files");
  const PathUse use = reads ? PathUse::Read : PathUse::Named;
  for (const auto& [name, value] : input.members()) {
    if (!edits.empty()) {
      clues.namesTheHook = clues.namesTheHook || namesTheHook(value.text());
    } else if (listed(kPathMembers, name) || listed(kFilterMembers, name)) {
      if (!value.text().starts_with('!')) add(use, value.text());
      for (const Json item : value.items()) add(use, item.text());
    }
  }
  return clues;
}

}  // namespace tacet
