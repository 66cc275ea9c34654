#include "ops/mcp/server.h"

#include "config/version.h"
#include "ops/text/wording.h"

namespace tacet {
namespace {

// Revisions are dates, so they compare as text.
constexpr std::string_view kAnnotationsSince = "2025-03-26";
constexpr std::string_view kStructureSince = "2025-06-18";
constexpr std::string_view kLastWithHandshake = "2025-11-25";
constexpr auto kRevisions =
    nameList("2024-11-05", kAnnotationsSince, kStructureSince, kLastWithHandshake, "2026-07-28");
constexpr std::string_view kRevisionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::size_t kMaxBatchMessages = 32;

constexpr std::string_view kInstructions =
    "Read-only evidence of what AI coding agents did. Prompts, commands, outputs and paths were never kept, "
    "only their digests. Null means not measured, and a gap means not observed: neither is zero or success. "
    "While nextCursor is not null a list goes on: call again with it as cursor.";

enum class Code : std::int16_t {
  ToolFailed = -32000,
  UnsupportedRevision = -32022,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  ParseError = -32700,
};

struct ProtocolError : Error {
  ProtocolError(Code number, const std::string& message) : Error(message), code(number) {}
  Code code;
};

std::string response(std::string_view id, std::string_view kind,
                     const std::function<void(JsonWriter&)>& write) {
  return jsonObject([&](JsonWriter& out) {
    out.field("jsonrpc", "2.0").key("id").raw(id);
    out.key(kind).object([&] { write(out); });
  });
}

std::string failure(Code code, std::string_view message, std::string_view id = "null") {
  return response(id, "error", [&](JsonWriter& out) {
    out.field("code", static_cast<int>(code)).field("message", message);
  });
}

std::string unsupported(Json asked, std::string_view id) {
  return response(id, "error", [&](JsonWriter& out) {
    out.field("code", static_cast<int>(Code::UnsupportedRevision))
        .field("message", "unsupported protocol version");
    out.key("data").object([&] { out.field("supported", kRevisions).field("requested", asked.text()); });
  });
}

void writeServerInfo(JsonWriter& out) {
  out.object([&] { out.field("name", "tacet").field("version", version()); });
}

void writeOffer(JsonWriter& out) {
  out.key("capabilities").raw(R"({"tools":{}})");
  out.field("instructions", kInstructions);
}

/// What a server offers depends on its options, so no client should keep it for another run.
void forbidCaching(JsonWriter& out) {
  out.field("ttlMs", 0).field("cacheScope", "private");
}

}  // namespace

McpServer::McpServer(std::vector<McpTool> tools, std::size_t pageBytes)
    : tools_(std::move(tools)), pageBytes_(pageBytes), agreed_(kAnnotationsSince) {}

std::string McpServer::reply(std::string text) {
  if (text.size() > kMaxMcpMessageBytes)
    return failure(Code::InvalidRequest, "a message may have at most 1 MiB");
  std::optional<JsonDocument> document;
  try {
    document.emplace(std::move(text));
  } catch (const JsonError& error) {
    return failure(Code::ParseError, error.what());
  }
  if (!document->root().isArray()) return replyToOne(document->root());

  const std::vector<Json> batch = document->root().items();
  if (batch.empty() || batch.size() > kMaxBatchMessages)
    return failure(Code::InvalidRequest, "a batch must have 1 to 32 messages");
  std::string replies;
  for (const Json message : batch) {
    if (const std::string one = replyToOne(message); !one.empty())
      replies += (replies.empty() ? "[" : ",") + one;
  }
  return replies.empty() ? replies : replies + "]";
}

std::string McpServer::replyToOne(Json message) {
  const Json id = message["id"];
  const auto method = message["method"].string();
  const bool isResponse = message["result"].present() || message["error"].present();
  if (method ? !id.present() : isResponse) return {};
  if (!id.string() && !id.integer())
    return failure(Code::InvalidRequest, "a request is an object whose id is a string or a number");
  if (!method || message["jsonrpc"].text() != "2.0")
    return failure(Code::InvalidRequest, R"(a request needs "jsonrpc":"2.0" and a method)", id.canonical());
  revision_ = revisionOf(message["params"]);
  if (revision_.empty()) return unsupported(message["params"]["_meta"][kRevisionKey], id.canonical());
  try {
    return response(id.canonical(), "result",
                    [&](JsonWriter& out) { answer(*method, message["params"], out); });
  } catch (const ProtocolError& error) {
    return failure(error.code, error.what(), id.canonical());
  }
}

std::string_view McpServer::revisionOf(Json params) const {
  const Json named = params["_meta"][kRevisionKey];
  if (!named.given()) return agreed_;
  const auto* known = std::ranges::find(kRevisions, named.text());
  return known == kRevisions.end() ? "" : *known;
}

void McpServer::answer(std::string_view method, Json params, JsonWriter& out) {
  if (method == "initialize") return initialize(params, out);
  const bool stateless = revision_ > kLastWithHandshake || method == "server/discover";
  if (method == "server/discover") {
    writeOffer(out.field("supportedVersions", kRevisions));
    forbidCaching(out);
  } else if (method == "tools/list") {
    out.key("tools").objects(tools_, [&](const McpTool& tool) { describe(tool, out); });
    if (stateless) forbidCaching(out);
  } else if (method == "tools/call") {
    call(params, out);
  } else if (method != "ping") {
    throw ProtocolError(Code::MethodNotFound, "no such method; this server has only tools");
  }
  if (!stateless) return;
  out.field("resultType", "complete");
  out.key("_meta").object([&] { writeServerInfo(out.key("io.modelcontextprotocol/serverInfo")); });
}

void McpServer::initialize(Json params, JsonWriter& out) {
  const auto* asked = std::ranges::find(kRevisions, params["protocolVersion"].text());
  agreed_ = asked == kRevisions.end() ? kLastWithHandshake : std::min(*asked, kLastWithHandshake);
  writeServerInfo(out.field("protocolVersion", agreed_).key("serverInfo"));
  writeOffer(out);
}

bool McpServer::isStructured(const McpTool& tool) const {
  return revision_ >= kStructureSince && tool.dialect == McpTool::Dialect::Own;
}

void McpServer::describe(const McpTool& tool, JsonWriter& out) const {
  out.field("name", tool.name).field("description", tool.description);
  writeInputSchema(out.key("inputSchema"), tool);
  if (isStructured(tool)) writeOutputSchema(out.key("outputSchema"), tool);
  if (revision_ < kAnnotationsSince) return;
  out.key("annotations").object([&] {
    out.field("title", tool.title).field("readOnlyHint", true).field("destructiveHint", false);
    out.field("idempotentHint", true).field("openWorldHint", false);
  });
}

void McpServer::call(Json params, JsonWriter& out) const {
  const auto tool = std::ranges::find(tools_, params["name"].text(), &McpTool::name);
  if (tool == tools_.end()) throw ProtocolError(Code::InvalidParams, "no such tool; tools/list names them");
  const Json arguments = params["arguments"];
  if (arguments.given() && !arguments.isObject())
    throw ProtocolError(Code::InvalidParams, "arguments must be an object");

  std::vector<std::string> texts;
  try {
    texts = callTool(*tool, arguments, pageBytes_);
    if (isStructured(*tool)) out.key("structuredContent").raw(texts.front());
  } catch (const std::exception& error) {
    // A message can name a folder, whose bytes need not be UTF-8.
    texts = {nameAsUtf8(error.what())};
    if (tool->dialect != McpTool::Dialect::Own) throw ProtocolError(Code::ToolFailed, texts.front());
    out.field("isError", true);
  }
  out.key("content").objects(
      texts, [&out](const std::string& text) { out.field("type", "text").field("text", text); });
}

}  // namespace tacet
