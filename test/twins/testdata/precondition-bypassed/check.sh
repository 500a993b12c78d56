# An unknown puts off the check of a precondition until the apply has begun.
bad=0
for gate in output resource; do for who in plain guarded; do
  fresh $gate-$who; [ $gate = output ] && rm resource-gate.tf || rm output-gate.tf
  "$TF" apply -auto-approve >1.log 2>&1 || exit 2
  [ $who = plain ] && T=$TF || T=$SP
  "$T" plan -var step=2 >p.log 2>&1; prc=$?
  "$T" apply -auto-approve -var step=2 >2.log 2>&1; rc=$?
  [ -f old.db ] && f=present || { f=DESTROYED; bad=1; }
  echo "$gate gate, $who: plan exit $prc, apply exit $rc, old.db $f, warned: $(grep -c 'this plan fails' p.log)"
done; done
exit $bad
