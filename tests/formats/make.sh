#!/usr/bin/env bash
# Makes a stored example: one project whose preregs are each left in a different state. See README.md.
#
# Usage: make.sh BENCH FOLDER [private]
set -euo pipefail

bench=$(realpath "${1:?usage: make.sh BENCH FOLDER [private]}")
folder=${2:?name a folder that does not exist yet}
privacy=${3:-public}
mkdir "$folder"
folder=$(realpath "$folder")

# Work outside any git repository, so that nothing about this checkout is recorded.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/project/"{prereg,suites}
cd "$scratch/project"

cat > seat.sh <<'SCRIPT'
# A rule-based stand-in: it doubles a number with NEW on, and is a little off without.
# It kills the `bench` that called it once $KILL_AFTER calls have been made.
number=$(sed -n 's/^Double //p')
echo "seat NEW=$NEW Double $number" >> calls.log
if [ "$(wc -l < calls.log)" -gt "${KILL_AFTER:-9999}" ]; then kill -9 $PPID; fi
echo $((2 * number + (1 - NEW) * (1 + number % 3)))
SCRIPT

cat > judge.sh <<'SCRIPT'
# A rule-based stand-in: it compares two lines, picks the right one of two numbers, or rates a number by its remainder.
# It gives no verdict once $MUTE_AFTER calls have been made.
prompt=$(cat)
after() { echo "$prompt" | sed -n "/^<$1>/{n;p;}"; }
echo "judge $(echo "$prompt" | tr '\n' '~')" >> calls.log
rated=$(echo "$prompt" | sed -n 's/^Rate \([0-9]*\).*/0\1/p' | sed 's/^0*//')
if [ "$(wc -l < calls.log)" -gt "${MUTE_AFTER:-9999}" ]; then
    echo 'Out of service.'
elif echo "$prompt" | grep -q '^Pick '; then
    echo "$prompt" | awk 'NR == 1 { print "WINNER: " ($2 == $3 ? "A" : "B") }'
elif echo "$prompt" | grep -q '^Rate '; then
    echo "SCORE: $((1 + ${rated:-0} % 5))"
elif [ "$(after reply)" = "$(after reference)" ]; then
    echo 'VERDICT: CORRECT'
else
    echo 'VERDICT: INCORRECT'
fi
SCRIPT

cat > score.sh <<'SCRIPT'
# A rule-based scoring program: a tenth of the reply's last digit.
reply=$(sed -n 's/.*"reply": *"\([0-9]*\).*/\1/p')
echo "score $reply" >> calls.log
echo "0.$((reply % 10))"
SCRIPT

# Writes a prereg with ten questions of its own. With `grouped`, they have clusters and strata.
last_number=0
write_prereg() {
  local id=$1 shape=${2:-plain} number groups=
  [ "$shape" = grouped ] && groups=,cluster,stratum
  echo "id,question,answer$groups" > "suites/$id.csv"
  for number in $(seq $((last_number + 1)) $((last_number + 10))); do
    [ "$shape" = grouped ] && groups=",c$((number % 5)),s$((number % 2))"
    echo "q$number,Double $number,$((2 * number))$groups" >> "suites/$id.csv"
  done
  last_number=$number
  cat > "prereg/$id.yaml" <<PLAN
format: 1
id: $id
endpoints:
  seat: {kind: command, run: [sh, seat.sh], concurrency: 1}
  judge: {kind: command, run: [sh, judge.sh], concurrency: 1}
switches: {NEW: off, DEPTH: 2}
arms:
  old: {}
  new: {switches: {NEW: on}}
tracks:
  qa:
    suite:
      kind: questions
      file: suites/$id.csv
      score:
        correct: {kind: judge}
        rating: {kind: judge, scale: [1, 5], prompt: "Rate {{ reply }}"}
        digit: {kind: command, run: [sh, score.sh]}
        same: {kind: number}
    n: 6
    seeds: {dev: 1, held_out: 2}
fingerprint: [seat.sh, judge.sh]
ship:
  better: {arm: new, against: old, when: [qa.correct.diff_lower > 0]}
PLAN
  if [ "$privacy" = private ]; then echo 'private: true' >> "prereg/$id.yaml"; fi
}

# Runs `bench` with an empty log of calls, and insists on an exit code.
expect() {
  local wanted=$1 code=0
  shift
  : > calls.log
  "$bench" "$@" > "$scratch/stdout" 2> "$scratch/stderr" || code=$?
  if [ "$code" != "$wanted" ]; then
    echo "bench $* gave $code, not $wanted" >&2
    cat "$scratch/stdout" "$scratch/stderr" >&2
    exit 1
  fi
}

write_prereg complete grouped
expect 0 run complete

write_prereg void
MUTE_AFTER=20 expect 3 run void

write_prereg killed grouped
KILL_AFTER=14 expect 137 run killed

write_prereg merged
expect 0 seal merged
expect 0 run merged --shard 1/2
expect 0 run merged --shard 2/2
expect 0 merge merged

write_prereg sharded
expect 0 seal sharded
expect 0 run sharded --shard 1/2

write_prereg amended
echo 'budget: {calls: 20}' >> prereg/amended.yaml
expect 4 run amended
sed -i 's/calls: 20/calls: 200/' prereg/amended.yaml
expect 0 seal amended --amend --reason 'the budget was too small'

write_prereg sealed
sed -i 's/    n: 6/    n: 6\n    repeats: 2/' prereg/sealed.yaml
expect 0 seal sealed

write_prereg dev
expect 0 run dev --dev

# A pairwise judge that is calibrated and audited, in a prereg that is then closed. The labels follow from a rule.
write_prereg audited
printf 'answer,a,b,label\n2,2,3,a\n4,5,4,b\n6,6,7,a\n' > suites/labels.csv
sed -i '/rating:\|digit:/d; s/^        correct: .*/        correct: {kind: pairwise, prompt: "Pick {{ answer }} {{ a }} {{ b }}",\
          labels: suites\/labels.csv, require: [agreement > 50%], audit: 50%}/' prereg/audited.yaml
expect 4 run audited
expect 0 label audited --out "$scratch/unlabelled.csv"
sed '2,$s/,\r\?$/,tie/' "$scratch/unlabelled.csv" > "$scratch/labelled.csv"
expect 0 label audited --import "$scratch/labelled.csv" --by 'a rule'
expect 0 close audited --reason finished

# A run that stops at its first look.
write_prereg stopped
for number in $(seq 1001 1020); do echo "q$number,Double $number,$((2 * number))"; done >> suites/stopped.csv
sed -i '/rating:\|digit:\|seeds:/d; s/    n: 6/    n: 30/' prereg/stopped.yaml
echo 'analysis: {looks: 2}' >> prereg/stopped.yaml
expect 0 run stopped

# Conversations of two turns, with a seat that repeats its request.
write_prereg chat
rm suites/chat.csv
for number in 1 2 3; do
  echo "{\"id\": \"c$number\", \"turns\": [\"I am guest $number.\", \"Who am I?\"], \"answer\": \"guest $number\"}"
done > suites/chat.jsonl
sed -i '/rating:\|digit:\|same:\|seeds:\| n: /d; s/chat.csv/chat.jsonl\n      turns: turns/
  s/\[sh, seat.sh\]/[cat], input: json/; s/kind: judge/kind: contains/; /^  judge:/d' prereg/chat.yaml
expect 0 run chat

expect 0 override DEPTH=3 --reason 'deeper is safe'
expect 0 override NEW=off --reason paused
expect 0 override --clear NEW --reason resumed

rm -rf calls.log results/.locks results/*/dev-replies
find results \( -name report.html -o -name items.csv \) -delete
cp -R . "$folder"

# What this release reports, and which calls it makes to finish each run. The stored project is left unfinished.
mkdir "$folder/expected"
keep_summary() { python3 -m json.tool --compact "$scratch/stdout" "$folder/expected/$1.json"; }
keep_calls() { LC_ALL=C sort calls.log > "$folder/expected/$1.calls"; }

for id in complete merged dev audited stopped chat; do
  expect 0 report "$id" --json
  keep_summary "$id"
done
for id in void killed amended sealed; do
  expect 0 run "$id" --json
  keep_summary "$id"
  keep_calls "$id"
done
expect 0 run sharded --shard 2/2
keep_calls sharded
expect 0 merge sharded --json
keep_summary sharded
