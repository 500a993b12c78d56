# The engine asks once for a provider's required argument, and then for approval.
export STEADYPLAN_TEST_LABEL_REQUIRED=1
for who in plain guarded; do
  fresh $who; [ $who = plain ] && T=$TF || T=$SP
  echo north | "$TF" apply -auto-approve >1.log 2>&1 || { cat 1.log; exit 2; }
  mkfifo in; timeout -k 3 60 "$T" apply -var step=2 <in >2.log 2>&1 & p=$!; exec 9>in
  await 'grep -qsE "Enter a value|Error" 2.log'; echo south >&9
  await '[ $(grep -cE "Enter a value|Error" 2.log) -ge 2 ] || ! kill -0 $p 2>/dev/null'; (echo yes >&9)
  exec 9>&-; wait $p
  result="exit $?, questions $(grep -c 'Enter a value' 2.log), home $("$TF" output -raw home)"; echo "$who: $result"
done
[ "$result" = "exit 0, questions 2, home south" ] || { cat 2.log; exit 1; }
