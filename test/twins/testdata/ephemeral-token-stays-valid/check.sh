# engines: terraform terraform-1.10 tofu
# A provider logs in with an ephemeral token. It is valid for each call, and every token is closed in the end.
for who in plain guarded; do
  fresh $who; [ $who = plain ] && T=$TF || T=$SP
  "$TF" apply -auto-approve >1.log 2>&1 || { cat 1.log; exit 2; }
  "$T" apply -auto-approve -var step=2 >2.log 2>&1
  result="exit $?, left open $(compgen -G "$STEADYPLAN_TEST_JOURNAL.lease-*" | wc -l)"; echo "$who: $result"
done
[ "$result" = "exit 0, left open 0" ] || { cat 2.log; exit 1; }
# A call that failed in a rehearsal would have cost the repair, and left the reader stale.
[ "$SP" = "$TF" ] || "$TF" plan -detailed-exitcode -var step=2
