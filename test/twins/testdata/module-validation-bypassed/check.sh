# An unknown puts off the validation of a child module's variable until the apply has begun.
for who in plain guarded; do
  fresh $who; [ $who = plain ] && T=$TF || T=$SP
  "$TF" apply -auto-approve >1.log 2>&1 || { cat 1.log; exit 2; }
  "$T" apply -auto-approve -var step=2 >2.log 2>&1
  result="exit $?, refusals $(grep -c '^Not migrated yet' 2.log), kept [$(compgen -G '*.db')]"; echo "$who: $result"
done
[ "$result" = "exit 1, refusals 1, kept [old.db]" ]
