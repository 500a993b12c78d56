# A secret is typed at the engine's prompt. It is asked for once, and is in no file while the approval is awaited.
for who in plain guarded; do
  fresh $who; [ $who = plain ] && T=$TF || T=$SP
  "$TF" apply -auto-approve -var password=old >1.log 2>&1 || { cat 1.log; exit 2; }
  t=$(mktemp -d); mkfifo in; TMPDIR=$t "$T" apply -var step=2 <in >2.log 2>&1 & p=$!; exec 9>in
  await 'grep -qs "Enter a value" 2.log'; echo SECRET-typed >&9
  await '[ $(grep -cE "Enter a value|Error" 2.log) -ge 2 ]'
  # A plan is a zip archive, which shows the names of its members.
  found=$(grep -rlaE -D skip --exclude=check.sh 'SECRET-typed|tfstate-prev' "$t" . | xargs)
  echo yes >&9; exec 9>&-; wait $p
  result="exit $?, questions $(grep -c 'Enter a value' 2.log), applied $("$TF" output -raw password), in [$found]"
  echo "$who: $result"
done
[ "$result" = "exit 0, questions 2, applied SECRET-typed, in []" ]
