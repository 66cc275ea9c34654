// The guides' commands through the real programs, and the manual's links. docs/README.md gives the notation.

#include <gmock/gmock.h>

#include <filesystem>
#include <regex>
#include <span>

#include "config/joining.h"
#include "config/text.h"
#include "tests/support/sandbox.h"

namespace tacet::test {
namespace {

struct GuideStep {
  std::string command;
  Strings shown;
};

struct GuideScript {
  std::string text;  ///< Calls to the functions of guide_stage.sh.
  std::vector<GuideStep> steps;
};

/// Takes a `console` block's lines from `page`, up to and with its closing fence.
void readConsoleBlock(std::string_view& page, GuideScript& script) {
  static const std::regex prompt(R"(([a-z0-9-]*)\$ (.*))");
  for (std::string line; !page.empty() && (line = takeUntil(page, '\n')) != "```";) {
    std::smatch typed;
    if (!std::regex_match(line, typed, prompt)) {
      ASSERT_FALSE(script.steps.empty()) << line;
      script.steps.back().shown.push_back(line);
      continue;
    }
    std::string command = typed[2];
    while (contains(command, "<<EOF") && !command.ends_with("\nEOF") && !page.empty())
      command.append("\n").append(takeUntil(page, '\n'));
    script.text +=
        "step " + (typed[1].length() > 0 ? typed[1].str() : "dev-1") + " " + shellQuoted(command) + "\n";
    script.steps.push_back({command, {}});
  }
}

GuideScript scriptOf(std::string_view page) {
  static const std::regex meanwhile("<!-- meanwhile: (.*) -->");
  GuideScript script;
  while (!page.empty()) {
    const std::string line(takeUntil(page, '\n'));
    if (std::smatch call; std::regex_match(line, call, meanwhile)) {
      script.text += "meanwhile " + call[1].str() + "\n";
    } else if (line == "```console") {
      readConsoleBlock(page, script);
    } else if (line.starts_with("<!-- script: ")) {
      while (!page.empty() && takeUntil(page, '\n') != "```") continue;
    } else if (trimmed(line).starts_with("```")) {
      EXPECT_THAT(std::string(takeUntil(page, '\n')), ::testing::StartsWith("# Not run by the tests: "));
      while (!page.empty() && trimmed(takeUntil(page, '\n')) != "```") continue;
    }
  }
  return script;
}

/// Without what differs from run to run, which also sets the width of columns.
Strings stableLines(const auto& lines) {
  static const std::pair<std::regex, const char*> masks[]{
      {std::regex(R"([0-9a-f]{24}\+[0-9a-f]{8}\+[A-Za-z0-9+/]+)"), "KEY"},
      {std::regex("[0-9a-f]{12,}(…)?"), "HEX"},
      {std::regex(R"((\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d)"), "TIME"},
      {std::regex(R"(\b[\d.]+ (ms|s)\b)"), "DURATION"},
      {std::regex(R"(\d+ bytes)"), "SIZE"},
      {std::regex(" +"), " "}};
  Strings stable;
  for (const auto& each : lines) {
    std::string line(trimmed(each));
    for (const auto& [pattern, mask] : masks) line = std::regex_replace(line, pattern, mask);
    stable.push_back(line);
  }
  return stable;
}

/// A shown line of `...` stands for any number of lines.
bool showsOutput(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] == "...")
    return showsOutput(shown.subspan(1), printed) ||
           (!printed.empty() && showsOutput(shown, printed.subspan(1)));
  return !printed.empty() && shown[0] == printed[0] && showsOutput(shown.subspan(1), printed.subspan(1));
}

class Guide : public Sandbox, public ::testing::WithParamInterface<std::string> {};

TEST_P(Guide, EachCommandPrintsWhatIsShown) {
  REQUIRE_OR_SKIP(GetParam() != "auditor" || run({"sh", "-c", "command -v node"}).status == 0,
                  "Node is not installed");
  const GuideScript script = scriptOf(readText(sourcePath("docs/guides/" + GetParam() + ".md")));
  ASSERT_FALSE(script.steps.empty());
  variables["ROOT"] = root;
  variables["SOURCE"] = sourcePath("");
  variables["PROGRAMS"] = std::filesystem::canonical(programPath(""));
  variables["PATH"] = variables["PROGRAMS"] + ":" + variables["PATH"];
  const RunResult result = run({"bash", "-c", ". \"$SOURCE/tests/ops/guide_stage.sh\"\n" + script.text});

  std::string_view answers = result.out;
  for (auto step = script.steps.begin(); step != script.steps.end(); ++step) {
    ASSERT_FALSE(answers.empty()) << "the stage failed before `" << step->command << "`:\n" << result.err;
    const std::string_view printed = takeUntil(answers, '\036');
    const std::string_view status = takeUntil(answers, '\036');
    const bool statusIsShown = step + 1 != script.steps.end() && step[1].command == "echo $?";
    EXPECT_TRUE(status == "0" || statusIsShown) << "`" << step->command << "` exited with " << status;
    EXPECT_TRUE(showsOutput(stableLines(step->shown), stableLines(split(printed, '\n'))))
        << "`" << step->command << "` printed:\n"
        << printed << "\nThe guide shows:\n"
        << joined(step->shown, "\n");
  }
}

INSTANTIATE_TEST_SUITE_P(Reader, Guide, ::testing::Values("developer", "operator", "auditor"),
                         [](const auto& each) { return each.param; });

/// Of a page's headings, as GitHub makes them.
Strings anchorsOf(const std::string& page) {
  static const std::regex punctuation("^#+ |[^a-z0-9 _-]");
  Strings anchors;
  for (const std::string_view line : split(page, '\n')) {
    if (!line.starts_with('#')) continue;
    anchors.push_back(std::regex_replace(lowercased(line), punctuation, ""));
    std::ranges::replace(anchors.back(), ' ', '-');
  }
  return anchors;
}

TEST(ManualLinks, EachLeadsToAFileAndAHeadingThatExistAndNoPageIsLeftOut) {
  const std::regex link(R"(\]\(([^):#]*)(#([^)]*))?\))");
  Strings pages = filesUnder(sourcePath("docs"));
  std::erase_if(pages, [](const std::string& path) { return !path.ends_with(".md"); });
  Strings linked{sourcePath("README.md")};
  pages.push_back(linked.front());
  for (const std::string& page : pages) {
    const std::string text = readText(page);
    for (std::sregex_iterator each(text.begin(), text.end(), link), end; each != end; ++each) {
      SCOPED_TRACE(page + ": " + each->str());
      const std::string target = each->length(1) > 0 ? parentOf(page) + "/" + each->str(1) : page;
      if (!std::filesystem::exists(target)) {
        ADD_FAILURE() << "there is no such file";
      } else if (each->length(3) > 0) {
        EXPECT_THAT(anchorsOf(readText(target)), ::testing::Contains(each->str(3)));
      }
      if (target != page) linked.push_back(std::filesystem::path(target).lexically_normal());
    }
  }
  for (const std::string& page : pages)
    EXPECT_GT(std::ranges::count(linked, page), 0) << "nothing links " << page;
}

}  // namespace
}  // namespace tacet::test
