#pragma once

#include "hook/mapping.h"

namespace tacet {

/// The part of `mapEvent` for one call of a tool event.
void mapCall(const HookEvent& event, const CallReport& call, const MappingContext& context,
             std::vector<Body>& records);

std::optional<Digest> callDigest(std::string_view field, const Identifier& id, const std::optional<Hash>& raw,
                                 const SessionKey& key);

/// Gives a record of the call its reasons and labels, once its `risk` is set.
void addReview(auto& record, const CallReport& call) {
  if (!call.review) return;
  record.reasons = call.review->reasons;
  record.labels = call.review->labels;
  if (record.risk >= Risk::Config && record.reasons.empty() && record.labels.empty()) record.routine = true;
}

/// Whether the hook made this id up, for a client that gave none.
bool isInventedId(const Identifier& id);

enum class ToolNameTrust : std::uint8_t {
  Real,
  Unproven,  ///< The client never took the call up, so the model may have made the name up.
};
using ToolName = ToolNameTrust;  ///< Its name in 0.1.0.

/// The record of a call's outcome, whether a hook or a transcript reported it.
ToolCalled outcomeRecord(const CallReport& call, const Identifier& id, ToolNameTrust name,
                         const SessionKey& key);

/// With each name kept if it is an identifier, and digested if not.
Capability checkedCapability(const NamedCapability& capability, const SessionKey& key);

}  // namespace tacet
