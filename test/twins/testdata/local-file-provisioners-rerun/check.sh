# Replacing a file runs its provisioners again.
for who in plain guarded; do
  fresh $who; "$TF" apply -auto-approve >1.log 2>&1 || exit 2
  echo precious >data/rows; : >ran
  [ $who = plain ] && T=$TF || T=$SP
  "$T" apply -auto-approve -var step=2 >2.log 2>&1; rc=$?
  echo "$who: exit $rc, provisioners run: [$(xargs <ran)], data/rows: $(cat data/rows 2>/dev/null || echo GONE)"
done
sed -n '/^What steadyplan/,/Destroying/p' 2.log
[ $rc = 0 ] && [ -f data/rows ]
