# A rule-based scoring program: a tenth of the reply's last digit.
reply=$(sed -n 's/.*"reply": *"\([0-9]*\).*/\1/p')
echo "score $reply" >> calls.log
echo "0.$((reply % 10))"
