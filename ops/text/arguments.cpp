#include "ops/text/arguments.h"

#include "config/text.h"
#include "store/error.h"

namespace tacet {

Period periodFrom(const Invocation& call) {
  Period period{call.moment("--since"), call.moment("--until")};
  if (!period.until) return period;
  if (period.until->text().starts_with(std::string(trimmed(*call.value("--until"))) + "T"))
    period.until->ms += kDayMs;
  if (period.since >= period.until) throw Error("--since must be before --until", Error::Kind::Usage);
  return period;
}

}  // namespace tacet
