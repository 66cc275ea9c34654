#pragma once

#include <string>

#include "ops/text/wording.h"
#include "store/record.h"
#include "store/session_records.h"

namespace tacet {

/// What was not observed, for a person.
std::string describeGap(const Gap& gap);

/// How a change is known and, if it may be anyone's, why.
std::string_view describeSource(ChangeSource source);

/// What a record says, in a few words. Empty for a call, a file change, a gap and bookkeeping.
std::string describeRecord(const Record& record);

Tone toneOf(CallStatus status);

/// `secret_read, payroll`
std::string describeReasons(const std::vector<CallReason>& reasons, const std::vector<Identifier>& labels);
/// `plan mode, permission asked`. The default mode goes without saying.
std::string describeAllowance(std::optional<PermissionMode> mode, bool asked);

}  // namespace tacet
