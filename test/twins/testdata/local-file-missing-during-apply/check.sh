# A file that is replaced is missing for part of the apply.
for who in plain guarded; do
  fresh $who; "$TF" apply -auto-approve >1.log 2>&1 || exit 2
  [ $who = plain ] && T=$TF || T=$SP
  "$T" apply -auto-approve -var step=2 >2.log 2>&1; rc=$?
  [ -f admin.crt ] && f=present || f=GONE
  echo "$who: exit $rc, admin.crt $f"; grep -E -A3 '^Error' 2.log | head -8
done
[ $rc = 0 ] && [ $f = present ]
