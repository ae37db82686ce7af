# A rule-based stand-in that doubles a number. It fails on numbers above $LARGEST.
number=$(sed -n 's/^Double //p')
[ "$number" -le "${LARGEST:-9}" ] || exit 1
printf 'It makes \\boxed{%s} boxes in 9 weeks.\n' $((2 * number))
