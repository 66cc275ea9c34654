#include "ops/query/coverage/added_lines.h"

#include "config/text.h"

namespace tacet {
namespace {

/// How many lines were added to each file that kept its name through all the commits. Empty if git cannot
/// say.
std::map<std::string, Count> addedInPlace(const Coverage& coverage, const Git& git) {
  std::vector<std::string> count{"diff-tree",      "-r",        "-z", "--root",
                                 "--no-commit-id", "--numstat", "-w", "--no-renames"};
  if (coverage.base) count.push_back(*coverage.base);
  count.insert(count.end(), {coverage.tip, "--"});
  std::map<std::string, Count> added;
  try {
    git.runForItems(count, [&added](std::string_view item) {
      const Count lines = parseInteger(takeUntil(item, '\t')).value_or(0);  // A binary file has a dash.
      takeUntil(item, '\t');
      added[std::string(item)] = lines;
    });
    if (!coverage.base || coverage.commits == 1) return added;
    git.runForItems({"log", "-z", "--format=", "--no-show-signature", "--name-only", "--find-renames",
                     "--diff-filter=R", *coverage.base + ".." + coverage.tip, "--"},
                    [&added](std::string_view path) { added.erase(std::string(path)); });
  } catch (const GitError&) {
    return {};
  }
  return added;
}

void judgeByLines(CoveredFile& covered) {
  for (const LineRange& range : covered.ranges) {
    if (range.change) {
      covered.judgement = {Covered::Changed, range.change};
      return;
    }
    if (!range.suspects.empty()) covered.judgement = {Covered::Unknown};
  }
  if (covered.judgement.status == Covered::Unknown) covered.note = CoverageNote::InDoubt;
}

}  // namespace

void attributeAddedLines(Coverage& coverage, LineAttributor& attributor, const Git& git,
                         const std::function<bool(const DiffedFile&)>& unseen) {
  std::optional<std::map<std::string, Count>> added;
  std::vector<CoveredFile*> blamed;
  std::vector<LineQuestion> questions;
  for (CoveredFile& covered : coverage.files) {
    const DiffedFile& file = covered.file;
    if (file.after.empty()) continue;
    // A blame for each file is slow, and most files of a large commit have no evidence to match.
    if (covered.judgement.status == Covered::None && !covered.note && !file.renamedFrom) {
      if (!added) added = addedInPlace(coverage, git);
      if (const auto inPlace = added->find(file.path); inPlace != added->end() && !unseen(file)) {
        covered.lines = LineCounts{.added = inPlace->second};
        continue;
      }
    }
    blamed.push_back(&covered);
    questions.push_back({file.path, coverage.tip, coverage.base});
  }
  attributor.attribute(questions, [&blamed](std::size_t number, std::optional<FileLines> lines) {
    CoveredFile& covered = *blamed[number];
    if (!lines) return covered.lines.reset();
    LineCounts counts{0, lines->count(LineStatus::Agent), lines->count(LineStatus::Unknown)};
    counts.added = counts.agent + counts.unknown + lines->count(LineStatus::None);
    covered.lines = counts;
    covered.ranges = std::move(lines->ranges);
    if (covered.judgement.status == Covered::None && !covered.note) judgeByLines(covered);
  });
}

}  // namespace tacet
