# While an apply waits at its prompt, someone starts a mere plan. Then the user types yes.
for who in plain guarded; do
  fresh $who; touch "$W/go"; mkfifo in
  [ $who = plain ] && T=$TF || T=$SP
  "$T" apply -var env=dev <in >a.log 2>&1 & a=$!; exec 9>in
  await 'grep -qs "Enter a value" a.log'
  rm -f "$W/go" "$W/asked"; "$TF" plan -var env=dev >b.log 2>&1 9>&- & b=$!
  await '[ -e "$W/asked" ] || grep -qs Error b.log'
  echo yes >&9; exec 9>&-; wait $a; rc=$?; touch "$W/go"; wait $b
  echo "$who: approved apply exit $rc: $(grep -E '^Error|^steadyplan|^Apply complete' a.log | head -2 | xargs)"
done
[ $rc = 0 ]
