# A rule-based stand-in that passes every reply, and takes that back on the first question.
echo 'VERDICT: CORRECT'
if grep -q 'Double 1'; then echo 'VERDICT: INCORRECT ❌'; fi
