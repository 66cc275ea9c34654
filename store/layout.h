#pragma once

#include <string>
#include <vector>

#include "store/values.h"

namespace tacet {

/// Whose a log is, by the ingest key that delivered it to a server.
struct Provenance {
  Identifier tenant;
  Identifier machine;
  std::optional<Identifier> actor;
};

struct SessionFile {
  Identifier id;
  std::string path;
  std::optional<Provenance> from;
};

/// Where a store keeps what. Nothing here creates a file, so it also serves a read-only copy.
class Layout {
 public:
  /// Throws if `root` is empty, as it is when no home folder is known.
  explicit Layout(std::string root);

  const std::string& root() const { return root_; }
  std::string ledger() const { return root_ + "/ledger.jsonl"; }
  /// What `tacet install` did before there was a ledger, which takes it over.
  std::string installs() const { return root_ + "/installs.jsonl"; }
  std::string checkpoint() const { return root_ + "/checkpoint"; }
  /// The latest checkpoint that a witness has cosigned.
  std::string witnessed() const { return root_ + "/witnessed"; }
  std::string machines() const { return root_ + "/machines"; }
  std::string sessions() const { return root_ + "/sessions"; }
  std::string sessionLog(const Identifier& id) const { return sessions() + "/" + id.text() + ".jsonl"; }
  std::string keys() const { return root_ + "/keys"; }
  std::string linkKey() const { return keys() + "/link.key"; }
  std::string signingKey() const { return keys() + "/signing.key"; }
  std::string witnessKey() const { return keys() + "/witness.key"; }
  std::string sessionKeys() const { return keys() + "/sessions"; }
  std::string sessionKey(const Identifier& id) const { return sessionKeys() + "/" + id.text() + ".key"; }
  std::string runs() const { return root_ + "/runs"; }
  std::string spool() const { return root_ + "/spool"; }
  std::string cache() const { return root_ + "/cache"; }
  /// Everything cached for one session.
  std::string sessionCache(const Identifier& id) const { return cache() + "/sessions/" + id.text(); }

  /// Whether machines have delivered to it.
  bool isServers() const;
  /// Every `<id>.jsonl` under `sessions/`, at any depth, by name.
  std::vector<SessionFile> listSessions() const;

 private:
  std::string root_;
};

}  // namespace tacet
