#include "ops/veritio/projection.h"

#include "spool/send/veritio_events.h"
#include "store/json_writer.h"

namespace tacet {

void VevbProjection::add(const Record& record, std::string_view line) {
  if (const auto* opened = record.as<LogOpened>()) header_ = *opened;
  JsonWriter event;
  JsonWriter edges;
  edges.array([&] { projectRecord({record, line, header_ ? &*header_ : nullptr}, event, edges); });
  if (part_ == VeritioPart::Events) return take_(JsonDocument(event.take()).root());
  const JsonDocument list(edges.take());
  for (const Json edge : list.root().items()) take_(edge);
}

}  // namespace tacet
