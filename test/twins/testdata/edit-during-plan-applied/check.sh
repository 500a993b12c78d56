# apply -auto-approve is under way (a slow refresh) when the user saves an unfinished edit, or switches branch.
for who in plain guarded; do
  fresh $who; touch "$W/go"; "$TF" apply -auto-approve >1.log 2>&1 || exit 2
  rm -f "$W/go" "$W/asked"
  [ $who = plain ] && T=$TF || T=$SP
  "$T" apply -auto-approve -var step=2 >2.log 2>&1 & p=$!
  await '[ -e "$W/asked" ]'
  echo 'resource "terraform_data" "draft" {
  provisioner "local-exec" { command = "touch draft-ran" }
}' >draft.tf; touch "$W/go"
  wait $p; rc=$?
  [ -f draft-ran ] && f=APPLIED || f="not applied"
  echo "$who: exit $rc, the later edit was $f"
done
grep -A1 '^  terraform_data.draft' 2.log
[ $rc = 0 ] && [ "$f" != APPLIED ]
