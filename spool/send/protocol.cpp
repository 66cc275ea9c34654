#include "spool/send/protocol.h"

#include "store/error.h"

namespace tacet {

Protocol protocolOf(const TargetSettings& target) {
#define TACET_ROW(row, ...) \
  if (target.name == #row) return row##Protocol();
  TACET_TARGETS(TACET_ROW)
#undef TACET_ROW
  throw Error("no protocol for the target " + target.name);
}

HttpRequest jsonRequest(const TargetSettings& settings, std::string body) {
  HttpRequest request{settings.url, {"Content-Type: application/json"}, std::move(body)};
  if (!settings.user.empty()) {
    request.login = settings.user + ":" + settings.key;
  } else if (!settings.key.empty()) {
    request.headers.push_back("Authorization: Bearer " + settings.key);
  }
  return request;
}

}  // namespace tacet
