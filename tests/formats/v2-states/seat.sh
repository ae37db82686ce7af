# A rule-based stand-in: it doubles a number with NEW on, and is a little off without.
# It kills the `bench` that called it once $KILL_AFTER calls have been made.
number=$(sed -n 's/^Double //p')
echo "seat NEW=$NEW Double $number" >> calls.log
if [ "$(wc -l < calls.log)" -gt "${KILL_AFTER:-9999}" ]; then kill -9 $PPID; fi
echo $((2 * number + (1 - NEW) * (1 + number % 3)))
