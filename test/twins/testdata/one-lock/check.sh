# A command takes the state's lock once, so nobody gets in halfway. This plan has to be rehearsed.
for who in plain guarded; do
  [ $who = plain ] && T=$TF || T=$SP
  remote_state $who
  fresh $who; "$TF" apply -auto-approve >log 2>&1 || { cat log; exit 2; }
  result=
  for command in plan "apply -auto-approve"; do
    : >"$W/locks"; "$T" $command -var step=2 >log 2>&1
    result+="exit $?, locks $(wc -l <"$W/locks"); "
  done
  echo "$who: $result"
done
[ "$result" = "exit 0, locks 1; exit 0, locks 1; " ]
