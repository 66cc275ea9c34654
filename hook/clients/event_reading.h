#pragma once

// The steps that every `Client::read` takes, whatever its payloads call their members.

#include <span>

#include "hook/clients/client.h"

namespace tacet {

template <NamedEnum E>
std::optional<E> wordOrOther(Json value) {
  if (!value.given()) return std::nullopt;
  return enumNamed<E>(value.text()).value_or(E::Other);
}

std::optional<Hash> hashIfGiven(Json value);

/// The member's text. If it is given and is no string, the event is marked `wronglyTyped`.
std::string textMember(Json value, HookEvent& event);

/// An event with its kind, its names, and the members of `members` that its `EventType` points to. One that
/// lacks what it needs is `Ignored` and `wronglyTyped`, and an unknown one is `partlyRead`.
HookEvent beginEvent(const Client& client, std::string_view session, std::string_view name, Json members);

/// Whether there is more to read of it.
bool isKnown(const HookEvent& event);
/// Whether it is one call's request or outcome.
bool concernsACall(const HookEvent& event);

/// Adds the call to the event. Null, with the event marked `wronglyTyped`, if it names no tool.
/// `folder` is where a command starts, if the call says so.
CallReport* addCall(const Client& client, HookEvent& event, std::string id, std::string tool, Json input,
                    std::string_view folder = {});

/// A failure, which for an MCP call may show that its server is unreachable.
Outcome failureWith(std::string_view error, Category category);
Outcome outcomeOfExitCode(Count exitCode);

/// The MCP tool that `name` spells as its server, `separator` and its own name. Both can hold the separator
/// too. If they do and none of `servers` fits, the whole name stands for the tool and the server is empty.
NamedCapability mcpToolIn(std::string_view name, char separator, std::span<const std::string> servers = {});

/// The `message` of an event that names the server of a call to this MCP tool with this input.
Hash announcementOf(std::string_view tool, const std::optional<Hash>& input);

/// Sets `occurrence` from what has been read and from `moment`, which the client gives each delivery of the
/// event alike. Does nothing if that is empty.
void markOccurrence(HookEvent& event, std::string_view moment);

}  // namespace tacet
