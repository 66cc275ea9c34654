#pragma once

// What `install`, `uninstall` and `doctor` lend to `join` and `leave`.

#include "ops/clients/registration.h"
#include "store/json_writer.h"

namespace tacet {

/// As `tacet install --settings FILE` or `uninstall` does under today's settings, without a report.
void changeHookIn(const std::string& file, const Registration& client, HookChange change);

void printChecks(const Findings& findings);
/// The member `checks`.
void writeChecks(JsonWriter& out, const Findings& findings);

}  // namespace tacet
