// Gemini CLI shows a hook's output to the user, and reads stderr as an answer when stdout is empty.

#include "config/text.h"
#include "hook/clients/table.h"
#include "hook/clients/unknown/payload.h"

constinit const tacet::Client tacet::kGemini{
    .runtime = Runtime::Gemini,
    .title = "Gemini CLI",
    .sent = [](Json payload) { return contains(payload["transcript_path"].text(), "/chats/session-"); },
    .read = unknown_client::readEvent,
    .failsClosed = true,
    .hookVariable = "GEMINI_SESSION_ID"};
