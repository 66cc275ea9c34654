#include "ops/cli/manual/completions.h"

#include "config/joining.h"
#include "ops/cli/manual/outline.h"

namespace tacet {
namespace {

constexpr std::string_view kBashDriver = R"sh(
_tacet() {
  local path=tacet commands flags valued pathed takes_path index word
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  _tacet_describe "$path"
  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if [[ -n $word && " $commands " == *" $word "* ]]; then
      path+=" $word"
      _tacet_describe "$path"
    fi
  done
  [[ $current != = ]] || current=
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

  COMPREPLY=()
  if [[ " $valued " == *" $previous "* ]]; then
    return
  elif [[ " $pathed " == *" $previous "* || (-n $takes_path && $current != -*) ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$current")
  elif [[ -n $commands && $current != -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "$flags $valued $pathed" -- "$current")
  fi
}
complete -F _tacet tacet
)sh";

constexpr std::string_view kZshDriver = R"sh(
# Completes the command whose function is $1. The caller has set `specs` and `subcommands`.
_tacet__walk() {
  local curcontext=$curcontext state line
  (( $#subcommands )) && specs+=('1: :->command' '*:: :->rest')
  _arguments -C -S : $specs && return
  case $state in
    command) _describe command subcommands ;;
    rest) (( $+functions[$1_$words[1]] )) && $1_$words[1] ;;
    *) return 1 ;;
  esac
}

if [[ $funcstack[1] == _tacet ]]; then _tacet "$@"; else compdef _tacet tacet; fi
)sh";

constexpr std::string_view kFishDriver = R"sh(
function __tacet_at
    set -l path tacet
    for word in (commandline -opc)
        contains -- "$path $word" $__tacet_paths; and set path "$path $word"
    end
    test "$path" = "$argv"
end

complete -c tacet -f
)sh";

std::vector<Option> optionsWithHelp(const Command& command) {
  std::vector<Option> options = command.options;
  options.push_back({"-h,--help", Takes::Nothing, "Print help"});
  return options;
}

std::string fishQuoted(std::string_view text) {
  return "'" + backslashed(text, "\\'") + "'";
}

std::string bashCase(const OutlinedCommand& entry) {
  std::map<std::string, std::string> lists;
  for (const Command& inner : entry.command->subcommands) lists["commands"] += " " + inner.name;
  for (const Option& option : optionsWithHelp(*entry.command)) {
    if (isPositional(option)) {
      if (takesPath(option)) lists["takes_path"] = " yes";
      continue;
    }
    const char* valued = takesPath(option) ? "pathed" : "valued";
    for (const std::string_view name : spellingsOf(option))
      lists[takesValue(option) ? valued : "flags"].append(" ").append(name);
  }
  std::string line = "    " + shellQuoted(entry.path) + ")";
  for (const auto& [name, words] : lists) line += " " + name + "=" + shellQuoted(words.substr(1));
  return line + " ;;\n";
}

std::string zshSpecs(const Option& option) {
  const std::string value =
      ":" + backslashed(valueName(option), ":") + (takesPath(option) ? ":_files" : ": ");
  const std::string repeat = isRepeatable(option) ? "*" : "";
  if (isPositional(option)) return "    " + shellQuoted(repeat + value) + "\n";
  std::string specs;
  for (const std::string_view name : spellingsOf(option)) {
    std::string spec = repeat + std::string(name);
    if (takesValue(option)) spec += name.starts_with("--") ? "=" : "+";
    spec += "[" + backslashed(option.help, "\\[]:") + "]" + (takesValue(option) ? value : "");
    specs += "    " + shellQuoted(spec) + "\n";
  }
  return specs;
}

std::string fishArguments(const Option& option) {
  if (isPositional(option)) return " -F";
  std::string line;
  for (const std::string_view name : spellingsOf(option))
    line.append(name.starts_with("--") ? " -l " : " -s ").append(name.substr(name.find_first_not_of('-')));
  if (takesValue(option)) line += takesPath(option) ? " -r -F" : " -x";
  return line + " -d " + fishQuoted(option.help);
}

}  // namespace

std::string bashCompletions(const Command& program) {
  std::string script =
      "_tacet_describe() {\n  commands='' flags='' valued='' pathed='' takes_path=''\n  case $1 in\n";
  for (const OutlinedCommand& entry : outline(program, "tacet")) script += bashCase(entry);
  return script.append("  esac\n}\n").append(kBashDriver);
}

std::string zshCompletions(const Command& program) {
  std::string script = "#compdef tacet\n";
  for (const auto& [path, command] : outline(program, "tacet")) {
    std::string function = "_" + path;
    std::ranges::replace(function, ' ', '_');
    script += "\n" + function + "() {\n  local -a specs=(\n";
    for (const Option& option : optionsWithHelp(*command)) script += zshSpecs(option);
    script += "  ) subcommands=(\n";
    for (const Command& inner : command->subcommands)
      script += "    " + shellQuoted(inner.name + ":" + inner.summary) + "\n";
    script += "  )\n  _tacet__walk " + function + "\n}\n";
  }
  return script.append(kZshDriver);
}

std::string fishCompletions(const Command& program) {
  std::string paths = "set -g __tacet_paths";
  std::string rules;
  for (const auto& [path, command] : outline(program, "tacet")) {
    paths += " " + fishQuoted(path);
    const std::string start = "complete -c tacet -n " + fishQuoted("__tacet_at " + path);
    for (const Command& inner : command->subcommands)
      rules += start + " -a " + inner.name + " -d " + fishQuoted(inner.summary) + "\n";
    for (const Option& option : optionsWithHelp(*command)) {
      if (!isPositional(option) || takesPath(option)) rules += start + fishArguments(option) + "\n";
    }
  }
  return paths.append("\n").append(kFishDriver).append(rules);
}

}  // namespace tacet
