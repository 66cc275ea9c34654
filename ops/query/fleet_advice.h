#pragma once

// How every front asks about a fleet, and the words for what it finds.

#include "ops/query/people.h"
#include "ops/team/fleet.h"
#include "ops/text/arguments.h"
#include "ops/text/wording.h"

namespace tacet {

/// `--since`, `--silence`, `--grace`, and those that choose people.
std::vector<Option> fleetOptions();
FleetQuestion fleetQuestionFrom(const Arguments& given, const Settings& settings, const People& people);

struct FlagAdvice {
  std::string_view flag;
  std::string_view meaning;
  std::string_view remedy;
};
/// For one of `MachineStatus::flags`.
const FlagAdvice& adviceOnFlag(std::string_view flag);

/// The state of a machine that is retired.
std::string retirementOf(const MachineStatus& one);

struct FleetNote {
  std::string text;
  Tone tone = Tone::Plain;
};
/// What no machine's flags tell: unused keys, open orders, people without a machine, and the server's faults.
std::vector<FleetNote> notesOn(const Fleet& fleet, const People& people);
/// Why people who are said to have no machine may have one.
std::optional<std::string> caveatOn(const Fleet& fleet, const Settings& settings);

}  // namespace tacet
