#include "ops/mcp/tool.h"

#include "config/joining.h"
#include "config/text.h"
#include "ops/query/filter.h"
#include "ops/query/remote/remote_store.h"

namespace tacet {
namespace {

using Takes = Option::Takes;

constexpr std::size_t kMaxArgumentBytes = 4096;
constexpr std::int64_t kMaxLimit = 1'000'000;
constexpr std::string_view kLimit = "--limit";

std::vector<Option> optionsOf(const McpTool& tool) {
  std::vector<Option> options = tool.options;
  options.push_back(
      {"--cursor", Takes::Value, "The previous page's nextCursor, with the same other arguments"});
  options.push_back({std::string(kLimit), Takes::Value, "At most this many items on the page"});
  return options;
}

/// `--mcp-server` is `mcpServer`.
std::string argumentName(const Option& option) {
  std::string name = option.name.substr(2);
  for (auto dash = name.find('-'); dash != std::string::npos; dash = name.find('-'))
    name.replace(dash, 2, 1, static_cast<char>(name[dash + 1] - 'a' + 'A'));
  return name;
}

std::string textOf(const Option& option, Json value) {
  if (option.name == kLimit && !value.string()) return value.canonical();
  const auto text = value.string();
  if (!text || text->size() > kMaxArgumentBytes || text->find('\0') != std::string_view::npos)
    throw usageError(option.name + " must be a string of at most 4096 bytes, with no NUL");
  return std::string(*text);
}

/// Models fill in arguments that they do not need with null or "", so those count as left out.
Arguments::Given checked(const std::vector<Option>& options, Json arguments) {
  for (const auto& [name, value] : arguments.members()) {
    if (std::ranges::count(options, name, argumentName) > 0) continue;
    throw usageError("an argument is unknown; this tool takes " + joined(options, ", ", argumentName));
  }
  Arguments::Given given;
  for (const Option& option : options) {
    const Json value = arguments[argumentName(option)];
    if (value.given() && value.string() != "") {
      given[option.name] = {textOf(option, value)};
    } else if (option.takes == Takes::RequiredValue) {
      throw usageError(option.name + " is required");
    }
  }
  return given;
}

}  // namespace

McpCall::McpCall(Given given) : Arguments(std::move(given)) {
  if (RemoteStore::current() != nullptr) RemoteStore::leaveOutLocalStore(settings_);
}

std::vector<std::string> answerPage(const McpTool& tool, const McpCall& call, std::size_t pageBytes) {
  if (RemoteStore* server = RemoteStore::current(); server != nullptr && !tool.needsTheClone) {
    return server->list<std::vector<std::string>>("tool", "name", std::string(tool.name), "options",
                                                  withProjectDigested(call, call.settings()), "pageBytes",
                                                  pageBytes);
  }
  Page page(call.value("--cursor"), pageBytes, call.number(kLimit, 1, kMaxLimit).value_or(kMaxLimit));
  const auto warning = whyAboutNobody(call, call.settings());
  std::vector<std::string> texts;
  JsonWriter out;
  if (tool.dialect == McpTool::Dialect::VeritioList) {
    JsonWriter list;
    tool.answer(call, page, list);
    texts.push_back(list.take());
    if (!page.nextCursor() && !page.besideTheList && !warning) return texts;
  }
  out.object([&] {
    out.fieldIfSet("warning", warning);
    if (texts.empty()) tool.answer(call, page, out);
    if (page.besideTheList) page.besideTheList(out);
    page.writeContinuation(out);
  });
  texts.push_back(out.take());
  return texts;
}

Option sessionIdOption() {
  return {"--sessionId", Takes::RequiredValue, "A session's id, a unique prefix, or `last`"};
}

void writeInputSchema(JsonWriter& out, const McpTool& tool) {
  std::vector<std::string> required;
  out.object([&] {
    out.field("type", "object").key("properties").object([&] {
      for (const Option& option : optionsOf(tool)) {
        if (option.takes == Takes::RequiredValue) required.push_back(argumentName(option));
        out.key(argumentName(option)).object([&] {
          out.field("type", option.name == kLimit ? "integer" : "string").field("description", option.help);
          if (option.name == kLimit) out.field("minimum", 1).field("maximum", kMaxLimit);
        });
      }
    });
    out.field("required", required).field("additionalProperties", false);
  });
}

void writeOutputSchema(JsonWriter& out, const McpTool& tool) {
  std::vector<McpTool::Member> members = tool.members;
  members.push_back({"nextCursor", "string|null", "Null on the last page"});
  members.push_back({"remaining", "object", "How many items of each list are on later pages"});
  out.object([&] {
    out.field("type", "object").key("properties").object([&] {
      for (const McpTool::Member& member : members) {
        out.key(member.name).object([&] {
          const auto types = split(member.types, '|');
          types.size() == 1 ? out.field("type", member.types) : out.field("type", types);
          if (!member.help.empty()) out.field("description", member.help);
        });
      }
    });
    out.key("required").array(members, [&out](const McpTool::Member& member) { out.value(member.name); });
  });
}

std::vector<std::string> callTool(const McpTool& tool, Json arguments, std::size_t pageBytes) {
  const std::vector<Option> options = optionsOf(tool);
  try {
    return answerPage(tool, McpCall(checked(options, arguments)), pageBytes);
  } catch (const Error& error) {
    std::string message = error.what();
    for (const Option& option : options) {
      if (const auto at = message.find(option.name); at != std::string::npos)
        message.replace(at, option.name.size(), argumentName(option));
    }
    throw Error(message, error.kind());
  }
}

}  // namespace tacet
