#include "hook/payload.h"

#include "config/text.h"

namespace tacet {
namespace {

/// Clients write the session id first, so it survives most damage.
std::string salvageSessionId(std::string_view text) {
  constexpr std::string_view kKey = "\"session_id\"";
  const auto at = text.find(kKey);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + kKey.size());
  if (trimmed(takeUntil(text, '"')) != ":") return {};
  return std::string(takeUntil(text, '"'));
}

/// What the members before any damage say of who sent the payload, and for which session.
HookEvent salvageSender(std::string_view head, std::optional<Runtime> named) {
  constexpr int kMostTries = 32;
  HookEvent sender{.sessionId = salvageSessionId(head)};
  std::size_t end = 0;
  for (int tries = 0; tries < kMostTries; ++tries) {
    end = head.find(',', end + 1);
    if (end == std::string_view::npos) break;
    const auto members = JsonDocument::tryParse(std::string(head.substr(0, end)) + "}");
    if (!members) continue;
    const HookEvent read = readEvent(members->root(), named);
    sender.runtime = read.runtime;
    if (!read.sessionId.empty()) sender.sessionId = read.sessionId;
  }
  return sender;
}

}  // namespace

Payload readPayload(Input input) {
  return readPayload(std::move(input), std::nullopt);
}

Payload readPayload(Input input, std::optional<Runtime> sender) {
  const std::string head = input.text.substr(0, 4096);
  Payload payload;
  const auto fault = [&](GapReason reason, const std::string& problem) {
    if (payload.gap) return;
    payload.gap = Gap{.bytes = input.bytes, .reason = reason};
    payload.problem = "the input " + problem;
  };

  if (input.fault == GapReason::InputTooLarge) {
    fault(GapReason::InputTooLarge, "is over 64 MiB");
    payload.event = salvageSender(head, sender);
    return payload;
  }
  if (input.fault) fault(GapReason::InputNotClosed, "was never closed");
  if (trimmed(withoutBom(input.text)).empty()) {
    fault(GapReason::InputEmpty, "is empty");
    return payload;
  }
  try {
    const JsonDocument document(std::move(input.text));
    payload.event = readEvent(document.root(), sender);
    if (payload.event.wronglyTyped) {
      fault(GapReason::InputWronglyTyped,
            "lacks a member that a hook event needs, or has one of the wrong type");
    }
  } catch (const JsonError& error) {
    const GapReason reason = error.cause() == JsonError::Cause::Syntax    ? GapReason::InputNotJson
                             : error.cause() == JsonError::Cause::TooDeep ? GapReason::InputTooDeep
                                                                          : GapReason::InputTooLarge;
    fault(reason, std::string("is ") + error.what());
    payload.event = salvageSender(head, sender);
  }
  return payload;
}

}  // namespace tacet
