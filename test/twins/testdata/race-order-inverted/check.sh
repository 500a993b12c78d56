# Two pipeline runs on one locked state. A (older commit) takes the lock first; B (newer: adds new.db) queues behind it.
for who in plain guarded; do
  [ $who = plain ] && T=$TF || T=$SP
  remote_state $who
  export TF_VAR_dir=$W/$who-world; touch "$W/go"
  fresh $who-b; fresh $who-a; "$TF" apply -auto-approve -var commit=0 >1.log 2>&1 || { cat 1.log; exit 2; }
  rm -f "$W"/{go,asked,queued}
  "$T" apply -auto-approve -lock-timeout=60s -var commit=1 >"$W/a.log" 2>&1 & a=$!
  await '[ -e "$W/asked" ]'
  (cd "$W/$who-b"; exec "$T" apply -auto-approve -lock-timeout=60s -var commit=2 >"$W/b.log" 2>&1) & b=$!
  await '[ -e "$W/queued" ]'; touch "$W/go"
  wait $a; ra=$?; wait $b; rb=$?
  [ -f "$TF_VAR_dir/new.db" ] && f=present || f=DESTROYED
  echo "$who: A exit $ra, B exit $rb, deployed commit $(cat "$TF_VAR_dir/version"), new.db $f"
  grep -H -E '^Error|^steadyplan|^Apply complete' "$W/a.log" "$W/b.log" | sed "s|$W/||"
done
[ $ra = 0 ] && [ $rb = 0 ] && [ $f = present ] && [ "$(cat "$TF_VAR_dir/version")" = 2 ]
