#pragma once

#include "ops/query/policy_findings.h"
#include "store/store.h"

namespace tacet {

/// Ledgers and signs the operator's review of the findings with these ids, or unique prefixes of them, and
/// returns their ids. Throws, with nothing recorded, if one fits no finding or several.
std::vector<Identifier> reviewFindings(const Store& store, const Policy& policy,
                                       const std::vector<PolicyFinding>& findings,
                                       const std::vector<std::string>& ids, const Reason& note);

}  // namespace tacet
