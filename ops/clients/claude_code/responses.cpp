#include "ops/clients/claude_code/responses.h"

#include <algorithm>

#include "config/text.h"
#include "ops/transcript/lines.h"

namespace tacet::claude_code {
namespace {

constexpr std::size_t kResponsesKept = 6;

UsageCounts countsOf(Node usage) {
  return {.input = readCount(usage["input_tokens"]),
          .cacheWrite = readCount(usage["cache_creation_input_tokens"]),
          .cacheRead = readCount(usage["cache_read_input_tokens"]),
          .output = readCount(usage["output_tokens"])};
}

Count hashOf(std::string_view text) {
  return text.empty() ? 0 : static_cast<Count>(std::hash<std::string_view>()(text) >> 16 | 1);
}

bool differ(Count one, Count other) {
  return one != 0 && other != 0 && one != other;
}

/// Anthropic's own ids, which are random, have this form.
bool isAnthropics(std::string_view id, std::string_view prefix) {
  return id.starts_with(prefix) && id.size() - id.rfind('_') == 25;
}

/// What a copy of the line has too. A fork that gives its lines new ids notes the old ones.
std::string originOf(Node line, Count lineNumber) {
  for (const Node uuid : {line["forkedFrom"]["messageUuid"], line["uuid"]}) {
    if (!uuid.text().empty()) return std::string(uuid.text());
  }
  return line["timestamp"].given() ? line["timestamp"].json() : std::to_string(lineNumber);
}

}  // namespace

ResponseUsage readResponseUsage(Node usage, std::string_view model) {
  if (!usage.isObject()) throw MalformedLine();
  ResponseUsage used{.counts = countsOf(usage)};
  UsageCounts own;
  UsageCounts all;
  std::size_t index = 0;
  usage["iterations"].forEachItem([&](Node pass) {
    const auto type = pass["type"].text();
    const auto by = pass["model"].isString() ? pass["model"].text() : model;
    const UsageCounts counts = countsOf(pass);
    all += counts;
    if (type != "advisor_message") used.depth = std::max(used.depth, counts.depth());
    // A model that declined the request has a `message` under its own name, before the one that served it.
    const bool declined = by != model && contains(usage["iterations"].json(), "\"fallback_message\"");
    if (type == "fallback_message" || ((type.empty() || type == "message") && !declined)) {
      own += counts;
    } else {
      used.others.push_back({index, by, counts});
    }
    ++index;
  });
  // The top level should be the sum of the reply's own passes, but may have fewer of them, or the others too.
  if (own.total() > used.counts.total() || used.counts == all) used.counts = own;
  if (own.total() == 0) used.depth = std::max(used.depth, used.counts.depth());
  return used;
}

bool ResponseNames::Response::goesOnAs(const Response& next) const {
  if (differ(requestId, next.requestId)) return false;
  if (requestRef != 0 && next.requestRef != 0) return requestRef == next.requestRef;
  if (stage == Stage::Streaming) return true;
  return stage == Stage::Counted && !differ(context, next.context) &&
         (next.output == 0 || next.output >= output);
}

ResponseNames::ResponseNames(std::string_view memory) {
  for (std::string_view fields : split(memory, ';')) {
    const auto next = [&fields] { return parseInteger(takeUntil(fields, ',')).value_or(0); };
    recent_.push_back({next(), next(), next(), next(), next(), next(), static_cast<Stage>(next())});
  }
}

std::string ResponseNames::nameOf(Node line, std::string_view id, Count lineNumber,
                                  const UsageCounts& counts) {
  const auto requestId = line["requestId"].text();
  Response read{hashOf(id), hashOf(requestId), hashOf(line["requestRef"].text()), counts.depth(),
                counts.output};
  if (line["message"]["stop_reason"].given()) read.stage = Stage::Counted;

  const auto earlier = std::ranges::find(recent_, read.id, &Response::id);
  const bool known = earlier != recent_.end();
  const bool repeated = known && (earlier->tag != 0 || differ(earlier->requestId, read.requestId));
  if (known && earlier->goesOnAs(read)) {
    read.tag = earlier->tag;
  } else if (repeated || !isAnthropics(id, "msg_") || !isAnthropics(requestId, "req_")) {
    read.tag = responseTag(originOf(line, lineNumber));
  }
  if (known) recent_.erase(earlier);
  if (recent_.size() >= kResponsesKept) recent_.pop_back();
  recent_.insert(recent_.begin(), read);
  return responseName(id, read.tag);
}

void ResponseNames::noteUserLine(Node line) {
  const bool duringATurn = line["message"]["content"].at(0)["type"].text() == "tool_result" ||
                           line["isMeta"].isTrue() || line["isSidechain"].isTrue();
  for (Response& response : recent_) {
    response.stage = std::max(response.stage, duringATurn ? Stage::Counted : Stage::Over);
  }
}

std::string ResponseNames::memory() const {
  std::string text;
  for (const auto& [id, requestId, requestRef, context, output, tag, stage] : recent_) {
    for (const Count number : {id, requestId, requestRef, context, output, tag, static_cast<Count>(stage)}) {
      text.append(std::to_string(number)).push_back(',');
    }
    text.back() = ';';
  }
  return text;
}

}  // namespace tacet::claude_code
