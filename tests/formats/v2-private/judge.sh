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
