#include "spool/send/alerts.h"

namespace tacet {

std::int64_t forEachAlert(const Layout& layout, std::int64_t offset, const AlertVisitor& visit) {
  const auto ledger = File::openToRead(layout.ledger());
  if (!ledger) return 0;
  return LineReader(*ledger).forwards(
      [&](std::string_view line) {
        const auto record = hasAction(line, AlertRaised::kAction) ? decodeRecord(line) : std::nullopt;
        if (const auto* alert = record ? record->as<AlertRaised>() : nullptr)
          visit(*record, *alert, {layout.ledger(), record->log, record->seq, record->seq});
        return true;
      },
      offset);
}

}  // namespace tacet
