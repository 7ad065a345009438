#!/bin/sh
# Drains six cards in a new Go repository with a scripted agent, and fails unless the result is right.
# It needs git and go, and touches nothing outside a temporary folder.
set -eu

[ $# -eq 1 ] || { echo "usage: $0 PATH-TO-DRAINBOARD" >&2; exit 2; }
program=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
demo=$(cd "$(dirname "$0")" && pwd)

scratch=$(mktemp -d)
# Started by root, PostgreSQL runs as another user, who has to reach its data.
chmod 755 "$scratch"
unset DRAINBOARD_SERVER DRAINBOARD_TOKEN DRAINBOARD_DATABASE_URL DRAINBOARD_REDIS_URL
export DRAINBOARD_HOME="$scratch/home" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_PAGER=cat

drainboard() { "$program" "$@"; }
show() { printf '\n$ %s\n' "$*"; "$@"; }
expect() { [ "$2" = "$3" ] || { echo "The demo failed: $1 is $3, not $2." >&2; exit 1; }; }

trap 'cd /; drainboard down >/dev/null 2>&1 || true; rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM

cp -R "$demo/_repository" "$scratch/words"
cd "$scratch/words"
printf 'module example.com/words\n\ngo 1.21\n' >go.mod
git init --quiet --initial-branch=main
git add .
git -c user.name=Demo -c user.email=demo@example.com commit --quiet --message='Start the words package'
start=$(git rev-parse main)

show drainboard apply
show drainboard drain --timeout 10m
show drainboard card list
show drainboard run list
show git log --format='%h %s' --stat drainboard-work

expect "the number of delivered cards" 6 "$(drainboard card list --json | grep -c '"deliverTime"')"
expect "the number of runs" 7 "$(drainboard run list --json | grep -c '"ending"')"
expect "the number of count's runs that failed a criterion" 1 "$(drainboard run list --card count --json | grep -c CAUSE_CRITERION_FAILED)"
expect "the tip of main" "$start" "$(git rev-parse main)"
git switch --quiet drainboard-work
expect "the number of tests that pass on the target" 3 "$(go test -v ./... | grep -c '^--- PASS')"

printf '\nSix cards were delivered in seven runs: count failed its test once, and was repaired from the feedback.\n'
