# An apply runs in the new workspace "dev". While it plans, another shell selects "prod" in the same directory.
for who in plain guarded; do
  fresh $who; touch "$W/go"
  { "$TF" workspace new prod && "$TF" apply -auto-approve -var env=prod && "$TF" workspace new dev; } >1.log 2>&1 || { cat 1.log; exit 2; }
  rm -f "$W/go" "$W/asked"
  [ $who = plain ] && T=$TF || T=$SP
  "$T" apply -auto-approve -var env=dev >2.log 2>&1 & p=$!
  await '[ -e "$W/asked" ]'
  "$TF" workspace select prod >/dev/null; touch "$W/go"
  wait $p; rc=$?
  [ -f prod.db ] && f=present || f=DESTROYED
  echo "$who: exit $rc, prod.db $f"; grep -E '^Error|^steadyplan|^Apply complete' 2.log
done
[ $rc = 0 ] && [ $f = present ]
