# A secret given through TF_CLI_ARGS_apply. /proc/PID/environ is private to the user; /proc/PID/cmdline is not.
for who in plain guarded; do
  fresh $who; [ $who = plain ] && T=$TF || T=$SP
  TF_CLI_ARGS_apply="-var password=HUNTER2-$$" "$T" apply -auto-approve >log 2>&1 & p=$!
  await '[ -e "$W/asked" ]'
  seen=$(grep -las "[H]UNTER2-$$" /proc/[0-9]*/cmdline | xargs); touch "$W/go"
  wait $p; rc=$?; rm "$W/go" "$W/asked"; echo "$who: exit $rc, on the command line of: ${seen:-nothing}"
done
[ $rc = 0 ] && [ -z "$seen" ]
