#include "ops/graphql/content.h"
#include "ops/graphql/fields/arguments.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

/// The passages of one line.
using Message = std::vector<const Passage*>;
using Content = std::shared_ptr<const SessionContent>;

Data describeBlock(const Passage& passage) {
  switch (passage.kind) {
    case EntryKind::ToolCall:
      return object({{"__typename", "ToolUseBlock"},
                     {"id", passage.id},
                     {"name", passage.tool},
                     {"inputJson", passage.json}});
    case EntryKind::ToolResult:
      return object({{"__typename", "ToolResultBlock"},
                     {"toolUseId", passage.id},
                     {"content", passage.text},
                     {"isError", passage.outcome.status >= CallStatus::Failed}});
    case EntryKind::Thinking:
      return object({{"__typename", "ThinkingBlock"}, {"thinking", passage.text}});
    default:
      return passage.text.empty() ? Data() : object({{"__typename", "TextBlock"}, {"text", passage.text}});
  }
}

std::optional<std::string_view> roleOf(EntryKind kind) {
  if (kind == EntryKind::User || kind == EntryKind::Notice || kind == EntryKind::ToolResult) return "user";
  if (kind == EntryKind::Assistant || kind == EntryKind::Thinking || kind == EntryKind::ToolCall ||
      kind == EntryKind::Usage)
    return "assistant";
  return std::nullopt;
}

Data describeMessage(RequestContext& context, const Content& content, const Message& message) {
  const Passage& first = *message.front();
  Data::List blocks;
  std::string text;
  std::optional<UsageCounts> usage;
  for (const Passage* passage : message) {
    context.budget().spend(kObjectCost +
                           (std::ssize(passage->text) + std::ssize(passage->json)) / kBytesPerCost);
    if (const Data block = describeBlock(*passage); !block.isNull()) blocks.push_back(block);
    if (!passage->text.empty()) text.append(text.empty() ? "" : "\n").append(passage->text);
    if (passage->usage) usage = usage.value_or(UsageCounts()) += *passage->usage;
  }
  const auto fromLine = [&](std::string_view key) {
    return lazy([&context, content, &first, key] {
      const std::string_view line = content->rawLine(first).value_or("");
      context.budget().spend(std::ssize(line) / 64);
      const auto parsed = JsonDocument::tryParse(std::string(line));
      return parsed ? Data((*parsed)[key].string()) : Data();
    });
  };
  return object({{"type", roleOf(first.kind).value_or("system")},
                 {"role", roleOf(first.kind)},
                 {"timestamp", first.at},
                 {"content", text.empty() ? Data() : text},
                 {"contentBlocks", blocks.empty() ? Data() : blocks},
                 {"isSidechain", !content->threads()[first.thread].agentId.empty()},
                 {"tokenUsage", describeTokens(usage)},
                 {"uuid", fromLine("uuid")},
                 {"parentUuid", fromLine("parentUuid")},
                 {"raw", lazy([content, &first] { return Data(content->rawLine(first)); })}});
}

}  // namespace

Data transcriptField(RequestContext& context, const SessionFile& file, const std::string& agentId) {
  return withArguments([&context, &file, agentId](const Data& arguments) -> Data {
    const Content content = context.content(file);
    const std::string agent = content ? content->agentNamed(agentId) : "";
    if (!content || std::ranges::count(content->threads(), agent, &Source::agentId) == 0) return {};
    context.budget().spend(std::ssize(content->passages()) / 10);
    std::vector<Message> messages;
    const Passage* last = nullptr;
    for (const Passage& passage : content->passages()) {
      if (content->threads()[passage.thread].agentId != agent) continue;
      if (last == nullptr || last->thread != passage.thread || last->line != passage.line)
        messages.emplace_back();
      messages.back().push_back(last = &passage);
    }
    return listOf(pageFrom(arguments, messages), [&](const Message& message) {
      return lazy([&context, content, message] { return describeMessage(context, content, message); });
    });
  });
}

Data describeInput(const std::string& tool, const std::string& json) {
  const auto parsed = JsonDocument::tryParse(json);
  const Json input = parsed ? parsed->root() : Json();
  const auto text = [input](std::string_view key) { return Data(input[key].string()); };
  const auto number = [input](std::string_view key) { return Data(input[key].integer()); };
  const auto is = [&](std::string_view name, std::initializer_list<std::string_view> needed) {
    return tool == name &&
           std::ranges::all_of(needed, [input](auto key) { return input[key].string().has_value(); });
  };
  const Data::Members::value_type type{"__typename", tool + "Input"};
  const Data::Members::value_type file{"filePath", text("file_path")};
  if (is("Bash", {"command"})) {
    return object({type,
                   {"command", text("command")},
                   {"description", text("description")},
                   {"timeout", number("timeout")},
                   {"runInBackground", input["run_in_background"].boolean()}});
  }
  if (is("Edit", {"file_path", "old_string", "new_string"})) {
    return object({type,
                   file,
                   {"oldString", text("old_string")},
                   {"newString", text("new_string")},
                   {"replaceAll", input["replace_all"].boolean()}});
  }
  if (is("Grep", {"pattern"}) || is("Glob", {"pattern"})) {
    return object({type,
                   {"pattern", text("pattern")},
                   {"path", text("path")},
                   {"glob", text("glob")},
                   {"type", text("type")},
                   {"outputMode", text("output_mode")}});
  }
  if (is("Read", {"file_path"}))
    return object({type, file, {"limit", number("limit")}, {"offset", number("offset")}});
  if (is("Write", {"file_path", "content"})) return object({type, file, {"content", text("content")}});
  return object({{"__typename", "UnknownInput"}, {"raw", json}});
}

}  // namespace tacet::graphql
