# Replacing a file under create_before_destroy writes it and then deletes it.
for who in plain guarded; do
  fresh $who; "$TF" apply -auto-approve >1.log 2>&1 || exit 2
  [ $who = plain ] && T=$TF || T=$SP
  "$T" apply -auto-approve -var step=2 >2.log 2>&1; rc=$?
  [ -f admin.crt ] && f=present || f=GONE
  echo "$who: exit $rc, admin.crt $f"; grep -E 'Destruction complete|Creation complete|will be replaced|^Apply complete' 2.log
done
[ $rc = 0 ] && [ $f = present ]
