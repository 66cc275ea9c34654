#pragma once

// Which machines have given a server their own link keys, with `join --share-earlier`.

#include <string>

#include "store/layout.h"

namespace tacet {

/// It has a file for each ingest key that gave one, named by that key's id and holding the link key's.
inline std::string sharedLinkKeysFolder(const Layout& server) {
  return server.root() + "/server/shared-link-keys";
}

}  // namespace tacet
