# A secrets tool serves *.auto.tfvars through a named pipe, once.
for who in plain guarded; do
  fresh $who; "$TF" apply -auto-approve >1.log 2>&1 || exit 2
  [ $who = plain ] && T=$TF || T=$SP
  mkfifo s.auto.tfvars; echo step=2 >s.auto.tfvars &
  timeout -k 3 60 "$T" apply -auto-approve >2.log 2>&1; rc=$?; echo "$who: exit $rc (124 or 137: timed out)"
done
[ $rc = 0 ]
