# A secrets tool hands over a -var-file through a pipe, which can be read once. No copy of it lies on disk.
for who in plain guarded; do
  fresh $who; [ $who = plain ] && T=$TF || T=$SP
  touch "$W/go"; "$TF" apply -auto-approve -var password=old >1.log 2>&1 || { cat 1.log; exit 2; }
  rm "$W/go" "$W/asked"; t=$(mktemp -d)
  TMPDIR=$t "$T" apply -auto-approve -var-file=<(printf 'step = 2\npassword = "SECRET-piped"\n') >2.log 2>&1 & p=$!
  await '[ -e "$W/asked" ] || grep -qs Error 2.log'
  found=$(grep -rla -D skip --exclude=check.sh SECRET-piped "$t" . | xargs); touch "$W/go"; wait $p
  result="exit $?, applied $("$TF" output -raw password), in [$found]"; echo "$who: $result"
done
[ "$result" = "exit 0, applied SECRET-piped, in []" ] || { cat 2.log; exit 1; }
