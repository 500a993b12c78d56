# destroy is one run of the engine, with the typed arguments, its own question and one lock.
for who in plain guarded; do
  remote_state $who; fresh $who; [ $who = plain ] && T=$TF || T=$SP
  "$TF" apply -auto-approve >1.log 2>&1 || { cat 1.log; exit 2; }
  : >"$W/locks"; echo yes | "$T" destroy -var step=2 >2.log 2>&1
  result="exit $?, locks $(wc -l <"$W/locks"), arguments $(cat arguments), left [$("$TF" state list)]"
  echo "$who: $result"
done
[ "$result" = "exit 0, locks 1, arguments destroy -var step=2, left []" ]
