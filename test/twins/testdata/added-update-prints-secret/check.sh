# An update that only steadyplan plans must not print what the plain plan keeps quiet.
export TF_VAR_db_password=SECRET-db-password
for who in plain guarded; do
  fresh $who; "$TF" apply -auto-approve >1.log 2>&1 || exit 2
  [ $who = plain ] && T=$TF || T=$SP
  "$T" plan -var step=2 >2.log 2>&1; rc=$?
  n=$(grep -c -E 'SECRET-db|BEGIN PRIVATE KEY' 2.log); echo "$who: exit $rc, lines with a secret in the plan's text: $n (first apply: $(grep -c -E 'SECRET-db|BEGIN PRIVATE KEY' 1.log))"
done
grep -E 'SECRET-db|BEGIN PRIVATE KEY' 2.log | cut -c1-80
[ $rc = 0 ] && [ $n = 0 ]
