#pragma once

// Times whole processes, from the spawn to the exit, as the program that waits for them feels it.

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace tacet::bench {

struct Command {
  std::vector<std::string> arguments;  ///< The first is a path, or a name in this process's PATH.
  std::map<std::string, std::string> variables;
  std::string folder;
  std::string input;  ///< Sent through a socket, as the real client does.
};

struct Execution {
  double milliseconds = 0;
  std::string out;
};

/// Throws unless the command exits 0, since a failure can be fast.
Execution execute(const Command& command);

/// In milliseconds.
struct Timing {
  double median = 0;
  double p95 = 0;
};

struct Contender {
  std::string name;
  /// Does one round's work, counted from 0, and returns how many milliseconds of it count.
  std::function<double(int round)> measure;
};

/// Each round runs every contender once, in a new order, so that a drifting or shared machine weighs on them
/// alike. One more round comes first, to warm the caches, and is not counted.
std::map<std::string, Timing> interleave(const std::vector<Contender>& contenders, int rounds);

}  // namespace tacet::bench
