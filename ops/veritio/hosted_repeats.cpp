#include "ops/veritio/hosted_repeats.h"

#include "config/text.h"

namespace tacet {
namespace {

Digest digestOf(const SessionKey& key, const Hash& raw) {
  return key.digest("event", "", raw);
}

}  // namespace

HostedRepeats::HostedRepeats(const Store& store, Json events, ErasureTimes& erasures) : store_(store) {
  for (const Json event : events.items()) {
    const auto read = readVeritioEvent(event);
    if (!read || !event["id"].given()) continue;
    const Identifier session = store.linkKey().identifier(read->sessionId);
    if (read->at > erasures.timeOf(session))
      events_[session].push_back({event["id"].contentHash(), event.contentHash()});
  }
}

std::string HostedRepeats::pathOf(const Identifier& session) const {
  return store_.layout().sessionCache(session) + "/events";
}

std::map<Digest, Digest> HostedRepeats::heldOf(const Identifier& session) const {
  std::map<Digest, Digest> held;
  const std::string text = readFile(pathOf(session)).value_or("");
  for (std::string_view line : split(text, '\n')) {
    const auto id = Digest::parse(takeUntil(line, ' '));
    const auto body = Digest::parse(line);
    if (id && body) held.emplace(*id, *body);
  }
  return held;
}

std::optional<Identifier> HostedRepeats::conflict() const {
  for (const auto& [session, events] : events_) {
    std::map<Digest, Digest> held = heldOf(session);
    // Any key serves to compare a batch with itself, and a refused one must leave none behind.
    const SessionKey key = held.empty() ? SessionKey("batch") : store_.sessionKey(session);
    for (const Event& event : events) {
      const Digest body = digestOf(key, event.body);
      if (held.emplace(digestOf(key, event.id), body).first->second != body) return session;
    }
  }
  return std::nullopt;
}

void HostedRepeats::remember() const {
  for (const auto& [session, events] : events_) {
    std::map<Digest, Digest> held = heldOf(session);
    const SessionKey key = store_.sessionKey(session);
    std::string text;
    for (const Event& event : events) {
      const auto [entry, isNew] = held.emplace(digestOf(key, event.id), digestOf(key, event.body));
      if (isNew) text += entry->first.text() + " " + entry->second.text() + "\n";
    }
    const File file = File::openToAppend(pathOf(session));
    file.replaceTail(LineReader(file).end(), text);
    file.sync();
  }
}

}  // namespace tacet
