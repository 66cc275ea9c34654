#pragma once

#include <array>

#include "hook/clients/client.h"

namespace tacet {

extern const Client kClaudeCode, kCodex, kCopilot, kCursor, kGemini, kHermes, kOpenCode, kUnknownClient;

/// One for each `Runtime`. A payload is from the first whose mark it has, and else from `kDefaultRuntime`.
inline constexpr std::array kClients{&kCursor, &kCodex,   &kClaudeCode, &kHermes,
                                     &kGemini, &kCopilot, &kOpenCode,   &kUnknownClient};
static_assert(kClients.size() == kNames<Runtime>.size());

const Client& clientOf(Runtime runtime);

}  // namespace tacet
