#include "spool/send/protocol.h"

namespace tacet {

Protocol webhookProtocol() {
  return {};
}

}  // namespace tacet
