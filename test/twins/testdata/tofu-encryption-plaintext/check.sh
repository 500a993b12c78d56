# engines: tofu
# State encryption is enforced. What lies in TMPDIR, in clear, while apply waits at its prompt?
export TF_VAR_passphrase=PASSPHRASE-correct-horse-battery TF_VAR_db_password=SECRET-db-password; bad=0
for blocks in state state+plan; do for who in plain guarded; do
  mkdir -p "$W/$blocks-$who"; cd "$W/$blocks-$who"; cp "$HERE/main.tf" .; [ $blocks = state ] && sed -i '/#plan$/d' main.tf
  "$TF" init >init.log 2>&1 && "$TF" apply -auto-approve >1.log 2>&1 || { cat init.log 1.log; exit 2; }
  [ $who = plain ] && T=$TF || T=$SP
  t=$(mktemp -d); mkfifo in; TMPDIR=$t "$T" apply -var step=2 <in >2.log 2>&1 & p=$!; exec 9>in
  await 'grep -qsE "Enter a value|Error" 2.log'
  # A plan in clear is a zip archive, which shows the names of its members.
  found=$(grep -rlaE -D skip 'PASSPHRASE-|SECRET-db|BEGIN PRIVATE KEY|tfstate-prev' "$t" | xargs)
  echo yes >&9; exec 9>&-; wait $p; echo "$blocks, $who: exit $?, in clear on disk: ${found:-nothing}"; rm -rf "$t"; [ -n "$found" ] && bad=1
done; done
exit $bad
