#include "ops/clients/codex/calls.h"

#include <algorithm>

#include "config/joining.h"
#include "config/text.h"
#include "hook/tools.h"
#include "ops/transcript/lines.h"
#include "store/json_writer.h"

namespace tacet::codex {
namespace {

constexpr auto kEnd = std::string_view::npos;

CodexCall withCommand(std::string tool, std::string_view command) {
  JsonWriter out;
  out.object([&] { out.field("command", command); });
  return {std::move(tool), out.take()};
}

/// The script of `bash -lc SCRIPT`, or the words quoted as a shell would need them.
std::string commandLine(Node command) {
  const auto flag = command.at(1).text();
  if ((flag == "-lc" || flag == "-c") && !command.at(3).given()) return std::string(command.at(2).text());
  std::string line(command.text());
  command.forEachItem([&line](Node item) {
    std::string word(item.text());
    if (word.find_first_of(" \t\n\"'\\$`;&|<>()*?#") != kEnd) word = shellQuoted(word);
    line += (line.empty() ? "" : " ") + word;
  });
  return line;
}

CodexCall asHooked(std::string name, Node arguments) {
  if (name == "exec_command" || name == "shell" || name == "shell_command" || name == "local_shell") {
    if (!arguments.isObject()) return {"Bash"};
    return withCommand("Bash",
                       commandLine(arguments["cmd"].given() ? arguments["cmd"] : arguments["command"]));
  }
  if (name == "apply_patch") {
    if (!arguments.given()) return {name};
    return withCommand(name, arguments.isString() ? arguments.text() : arguments["input"].text());
  }
  // The provider runs the first three itself, and the others carry a script or a command on.
  constexpr auto kUnhooked =
      nameList("web_search", "tool_search", "image_generation", "exec", "wait", "write_stdin");
  const HookView view = std::ranges::count(kUnhooked, name) > 0 ? HookView::None : HookView::SameId;
  return {std::move(name), arguments.json(), view};
}

/// The client's own words, which come before the command's output.
std::string_view headerOf(std::string_view output) {
  const auto end = output.find("Output:");
  return output.substr(0, end == kEnd ? output.find('\n') : end);
}

std::optional<Count> exitCodeIn(std::string_view output, Node structured) {
  if (const auto code = structured["metadata"]["exit_code"].integer()) return code;
  const auto header = headerOf(output);
  for (const std::string_view label : {"Process exited with code ", "Exit code: "}) {
    if (const auto code = numberAfter(header, label, header.find(label))) return code;
  }
  return structured["exit_code"].integer();
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> openings) {
  return std::ranges::any_of(openings, [text](auto opening) { return text.starts_with(opening); });
}

/// The index of the quote that closes the string literal at `at`.
std::size_t endOfLiteral(std::string_view script, std::size_t at) {
  const char quote = script[at];
  for (++at; at < script.size() && script[at] != quote; ++at) {
    if (script[at] == '\\') ++at;
  }
  return at;
}

/// The text between the bracket at `open` and its partner.
std::string_view argumentsAt(std::string_view script, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < script.size(); ++at) {
    if (contains("\"'`", script.substr(at, 1))) {
      at = endOfLiteral(script, at);
    } else if (script[at] == '(') {
      ++depth;
    } else if (script[at] == ')' && --depth == 0) {
      return script.substr(open + 1, at - open - 1);
    }
  }
  return {};
}

}  // namespace

CodexCall callOfRequest(Node payload) {
  const auto type = payload["type"].text();
  std::string name(payload["name"].isString() ? payload["name"].text() : type.substr(0, type.rfind("_call")));
  if (const auto space = payload["namespace"].text(); space.starts_with("mcp__")) {
    name.insert(0, std::string(space) + (space.ends_with("__") ? "" : "__"));
  }
  const Node arguments = payload["arguments"];
  NodeParser parser;
  if (const Node parsed = arguments.isString() ? parser.parse(arguments.text()) : Node(); parsed.given()) {
    return asHooked(name, parsed);
  }
  if (arguments.given()) return asHooked(name, arguments);
  return asHooked(name, payload["input"].given() ? payload["input"] : payload["action"]);
}

CodexResult resultOfOutput(Node payload, const std::string& tool) {
  const Node output = payload["output"];
  CodexResult result{.text = output.isObject() ? textOf(output["content"]) : textOf(output)};
  if (!output.given()) result.text = payload["tools"].json();
  const Category category = traitsOf(tool).category;
  const bool scripted = result.text.starts_with("Script ");
  const std::string_view body = trimmed(scripted ? output.at(1)["text"].text() : result.text);
  NodeParser parser;
  const Node structured = body.starts_with('{') ? parser.parse(body) : Node();
  const auto exitCode = category == Category::Mcp ? std::nullopt : exitCodeIn(result.text, structured);

  result.noSuchTool = startsWithAny(result.text, {"unsupported call", "unsupported custom tool call"}) ||
                      (scripted && body.starts_with("Script error:\nTypeError: tools.") &&
                       contains(body, " is not a function"));
  if (result.noSuchTool ||
      startsWithAny(result.text, {"exec command rejected", "patch rejected",
                                  "failed to parse function arguments", "Command blocked by"})) {
    result.outcome.status = CallStatus::Refused;
  } else if (exitCode.value_or(0) != 0 || structured["isError"].isTrue() || output["success"].isFalse() ||
             startsWithAny(result.text,
                           {"Script failed", "Script terminated", "aborted by user", "execution error"}) ||
             startsWithAny(body, {"apply_patch verification failed", "tool call error", "err: "})) {
    result.outcome = outcomeOfError(body, category);
  } else if (!result.text.starts_with("Script running") && (category != Category::Shell || exitCode)) {
    // A command with no exit code is still running, and has an item of its own when it ends.
    result.outcome.status = CallStatus::Succeeded;
  }
  if (category == Category::Shell) result.outcome.exitCode = exitCode;
  if (structured["metadata"].isObject()) result.text = std::string(structured["output"].text());
  return result;
}

bool leavesAnItem(std::string_view tool) {
  return tool == "Bash" || tool == "apply_patch" || tool.starts_with("mcp__");
}

std::optional<CodexCall> callOfItem(Node item) {
  const auto type = item["type"].text();
  if (type == "CommandExecution") return withCommand("Bash", commandLine(item["command"]));
  if (type == "McpToolCall") {
    return CodexCall{"mcp__" + std::string(item["server"].text()) + "__" + std::string(item["tool"].text()),
                     item["arguments"].json()};
  }
  if (type != "FileChange") return std::nullopt;
  // The item does not keep the patch, only what it did to each file.
  std::string patch = "*** Begin Patch\n";
  item["changes"].forEachMember([&patch](std::string_view path, Node change) {
    const auto kind = change["type"].text();
    patch += kind == "add" ? "*** Add File: " : kind == "delete" ? "*** Delete File: " : "*** Update File: ";
    patch.append(path).append("\n");
    if (change["move_path"].isString())
      patch.append("*** Move to: ").append(change["move_path"].text()) += '\n';
    patch += change["unified_diff"].text();
    if (kind != "add") return;
    for (const auto line : split(change["content"].text(), '\n')) patch.append("+").append(line) += '\n';
  });
  return withCommand("apply_patch", patch + "*** End Patch\n");
}

CodexResult resultOfItem(Node item, const std::string& tool) {
  CodexResult result{.text = std::string(item["aggregated_output"].text()), .response = item["result"]};
  if (!item["aggregated_output"].given())
    result.text.append(item["stdout"].text()).append(item["stderr"].text());
  result.text.append(textOf(item["result"]["content"])).append(item["error"]["message"].text());

  const auto status = item["status"].text();
  const auto exitCode = item["exit_code"].integer();
  if (status == "declined") {
    result.outcome.status = CallStatus::Refused;
    return result;
  }
  if (status == "failed" || exitCode.value_or(0) != 0 || item["result"]["isError"].isTrue()) {
    result.outcome = outcomeOfError(result.text, traitsOf(tool).category);
    result.outcome.status = CallStatus::Failed;
  } else if (status == "completed" || exitCode) {
    result.outcome.status = CallStatus::Succeeded;
  }
  result.outcome.exitCode = exitCode;
  if (const Node duration = item["duration"]; duration.isObject()) {
    result.outcome.durationMs = readCount(duration["secs"]) * 1000 + readCount(duration["nanos"]) / 1'000'000;
  }
  return result;
}

ScriptCalls callsOfScript(std::string_view script) {
  constexpr std::string_view kCall = "tools.";
  ScriptCalls calls;
  std::size_t first = 0;
  for (std::size_t at = 0; at < script.size(); ++at) {
    if (contains("\"'`", script.substr(at, 1))) {
      at = endOfLiteral(script, at);
    } else if (script.substr(at, 2) == "//" || script.substr(at, 2) == "/*") {
      at = std::min(script.find(script[at + 1] == '/' ? "\n" : "*/", at + 2), script.size());
    } else if (script[at] == '\\') {
      ++at;  // Of a regular expression.
    } else if (script.substr(at).starts_with(kCall) && calls.count++ == 0) {
      first = at + kCall.size();
    }
  }
  const auto open = script.find('(', first);
  if (calls.count != 1 || open == kEnd) return calls;
  std::string name(trimmed(script.substr(first, open - first)));
  NodeParser parser;
  if (!Identifier::parse(name)) return calls;
  // Hooks run a namespace and a name together.
  if (const auto joint = name.find("__"); joint != kEnd && !name.starts_with("mcp__")) name.erase(joint, 2);
  calls.sole = asHooked(name, parser.parse(argumentsAt(script, open)));
  calls.sole->nameUnproven = true;
  return calls;
}

}  // namespace tacet::codex
