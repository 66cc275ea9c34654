#pragma once

// The other half of hook/clients/table.h: whose transcripts tacet reads, and with whom it registers the hook.

#include <array>

#include "config/joining.h"
#include "ops/clients/registration.h"
#include "ops/transcript/adapter.h"

namespace tacet {

extern const Adapter kClaudeAdapter, kCodexAdapter, kCopilotAdapter, kGeminiAdapter, kHermesAdapter,
    kOpenCodeAdapter;
inline constexpr std::array kAdapters{&kClaudeAdapter,  &kCodexAdapter,    &kGeminiAdapter,
                                      &kCopilotAdapter, &kOpenCodeAdapter, &kHermesAdapter};

extern const Registration kClaudeRegistration, kCodexRegistration, kCopilotRegistration, kCursorRegistration,
    kGeminiRegistration, kOpenCodeRegistration;
/// `tacet install` takes the first unless it is told another.
inline constexpr std::array kRegistrations{&kClaudeRegistration,   &kCodexRegistration,
                                           &kGeminiRegistration,   &kCopilotRegistration,
                                           &kOpenCodeRegistration, &kCursorRegistration};

/// The clients in either list, for a sentence: "A, B or C".
std::string titlesOf(const auto& rows) {
  std::string titles = joined(rows, ", ", [](const auto* row) { return clientOf(row->runtime).title; });
  return rows.size() < 2 ? titles : titles.replace(titles.rfind(", "), 2, " or ");
}

}  // namespace tacet
