#!/usr/bin/env bash
# The world in which guides_test.cpp runs a guide: a home for each prompt, and what a guide says happens meanwhile.
# The test sets ROOT to a scratch folder, SOURCE to the source tree and PROGRAMS to the build's programs.

readonly shown_url=https://evidence.example.com:4983
readonly shown_start='tacet serve --tls --listen 0.0.0.0:4983 &'
readonly session_ids=(5a3b1e00-7c1d-4e52-9f60-2b8d4c6a9e17 c81f02d4-3b6a-4f09-8d15-7e40a9b2c365)
url='' server='' entered='' status=0 sessions=0
trap 'server_stops' EXIT

# The guides' reader has a Claude Code, of which `tacet install` asks only the version.
mkdir -p "$ROOT/bin"
printf '#!/bin/sh\necho "2.1.358 (Claude Code)"\n' >"$ROOT/bin/claude"
chmod +x "$ROOT/bin/claude"
PATH=$ROOT/bin:$PATH

# Moves to the home of the prompt `NAME$`.
enter() {
  [[ $entered != "$1" ]] || return 0
  entered=$1
  export HOME=$ROOT/$1 CLAUDE_CONFIG_DIR=$ROOT/$1/.claude CODEX_HOME=$ROOT/$1/.codex
  unset TACET_DIR
  mkdir -p "$HOME"
  cd "$HOME" || exit
  [[ $1 == server ]] || return 0
  # The service's user has the store as its home, and works in /srv/tacet.
  export HOME=$ROOT/server/store TACET_DIR=$ROOT/server/store
  (umask 077 && mkdir -p "$HOME")
}

# step PROMPT COMMAND: prints the command's output as a reader would see it, then RS, its status and RS.
step() {
  local output command=${2//"/srv/tacet"/$ROOT/server}
  enter "$1"
  (exit "$status")
  if [[ $command == "$shown_start" ]]; then
    server_starts >"$ROOT/output"
  else
    eval "${command//"$shown_url"/$url}" >"$ROOT/output" 2>&1 </dev/null
  fi
  status=$?
  output=$(<"$ROOT/output")
  output=${output//"$PROGRAMS"//usr/local/bin}
  output=${output//"$ROOT/server/store"//var/lib/tacet}
  output=${output//"$ROOT/server"//srv/tacet}
  output=${output//"$ROOT"//home}
  [[ -z $url ]] || output=${output//"$url"/$shown_url}
  printf '%s\036%s\036' "$output" "$status"
}

# meanwhile FUNCTION...: runs one of the functions below, and stops at its first failure.
meanwhile() {
  trap 'exit 1' ERR
  set -E
  "$@" >&2
  set +E
  trap - ERR
}

# The sample session, in a new clone of ~/greeter.
agent_works() {
  local event id=${session_ids[sessions++]}
  enter dev-1
  rm -rf ~/greeter
  mkdir -p ~/greeter/scratch
  pushd ~/greeter >/dev/null || exit
  echo helo >greeting.txt
  echo draft >scratch/notes.txt
  git config --global user.name dev-1
  git config --global user.email dev-1@example.invalid
  git init -qb main
  git add -A
  git commit -qm 'Add a greeting'
  while IFS= read -r event; do
    case $event in
      *'"PostToolUse"'*toolu_03*) echo hello >greeting.txt ;;
      *'"PostToolUse"'*toolu_04*) rm -r scratch ;;
    esac
    tacet-hook <<<"{\"session_id\":\"$id\",\"cwd\":\"$PWD\",${event#\{}"
  done <"$SOURCE/config/sample-session/events.jsonl"
  popd >/dev/null || exit
  # A hook leaves this to a detached worker, which a test could only wait for by sleeping.
  tacet settle
}

the_person_is_named() {
  export TACET_ACTOR_ID=dev-1
}

an_earlier_session_left_a_transcript() {
  mkdir -p ~/.claude
  cp -r "$SOURCE/tests/fixtures/transcripts/claude-full/projects" ~/.claude/
}

# On loopback, and on the same port as before if it has run.
server_starts() {
  local address=${url:-https://127.0.0.1:0} announcement
  enter server
  mkfifo "$ROOT/announcement"
  eval "exec ${shown_start/0.0.0.0:4983/${address#https://} >\"\$ROOT/announcement\"}"
  server=$!
  announcement=$(head -n 3 "$ROOT/announcement")
  rm "$ROOT/announcement"
  url=$(grep -om1 'https://127.0.0.1:[0-9]*' <<<"$announcement")
  echo "${announcement//"$url"/https://0.0.0.0:4983}"
}

server_stops() {
  [[ -n $server ]] || return 0
  kill "$server"
  wait "$server"
  server=''
}

# hand_over FROM TO FILE...
hand_over() {
  mkdir -p "$ROOT/$2"
  (cd "$ROOT/$1" && cp -r "${@:3}" "$ROOT/$2/")
}

the_auditor_gets_the_second_verifier() {
  cp "$SOURCE/scripts/verify-bundle.js" "$ROOT/auditor/"
}

# The operator's guide in brief.
the_machine_joins_a_server_which_exports() {
  local key
  server_starts
  tacet serve vkey >witness.vkey
  key=$(tacet serve key add --tenant acme --actor dev-1 --json | jq -r .key)
  enter dev-1
  TACET_INGEST_URL=$url/api/ingest TACET_INGEST_KEY=$key TACET_INGEST_PIN=$(<"$ROOT/server/store/server/pin") \
    TACET_WITNESS_VKEY=$(<"$ROOT/server/witness.vkey") tacet flush
  enter server
  tacet export --since 90d -o quarter.tacet
}
