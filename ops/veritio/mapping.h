#pragma once

// The events and edges of Veritio's hook, as our records. It reads no file and no clock.

#include <optional>
#include <string>
#include <vector>

#include "store/digests.h"
#include "store/file.h"
#include "store/json.h"
#include "store/record.h"
#include "store/session.h"

namespace tacet {

/// One event, in typed fields. Its names are still raw and its hashes unkeyed, so it must not be stored.
struct VeritioEvent {
  enum class Kind : std::uint8_t { SessionStart, Prompt, ToolCall, FileChanges };
  struct File {
    FileAction action{};
    Hash path;
    std::optional<Hash> before;
    std::optional<Hash> after;
  };

  Kind kind{};
  std::string sessionId;
  Timestamp at;
  std::string model;
  std::string branch;
  std::string repository;  ///< As `normalisedRemote` spells it, where that can be told.
  std::string callId;      ///< Empty for the changes that a turn's scan found.
  std::string tool;
  CallStatus status{};
  std::optional<Risk> risk;
  std::optional<Hash> text;  ///< Of a prompt or a call's input.
  std::vector<File> files;
};

/// From a bare event. Nothing if it is not one of the four that Veritio's hook writes, or lacks what those
/// have.
std::optional<VeritioEvent> readVeritioEvent(Json event);

struct VeritioHuman {
  std::string sessionId;
  std::string actorId;
};

/// From a bare edge. Only `caused_by` says anything that the events do not.
std::optional<VeritioHuman> readVeritioEdge(Json edge);

struct VeritioContext {
  const SessionKey& sessionKey;
  const LinkKey& linkKey;
  Identifier actor;
  Timestamp now;  ///< The records must be written with this time: their private digests are bound to it.
  std::optional<Digest> repository;  ///< The session's, which a scan's paths are relative to.
};

/// Names and hashes are digested again under our keys.
std::vector<Body> mapVeritioEvent(const VeritioEvent& event, const VeritioContext& context);

}  // namespace tacet
