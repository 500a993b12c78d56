# Runs the check.sh of the current directory. The check has $SP (steadyplan), $TF (the plain engine),
# $HERE (its own folder), $W (a scratch folder), and the functions below. Status 2 means that its set-up failed.
#
# http://127.0.0.1:8700/slow stands for a slow refresh: a request creates $W/asked, and is answered once $W/go exists.
TF=$STEADYPLAN_ENGINE HERE=$PWD
trap 'kill $(jobs -p) 2>/dev/null' EXIT

# fresh NAME enters a new, initialised copy of the configuration.
fresh() {
  cp -r "$HERE" "$W/$1" && cd "$W/$1" || exit 2
  "$TF" init >init.log 2>&1 || { cat init.log; exit 2; }
}

# remote_state plain|guarded points the http backend at a state of that name. Each request for its lock adds a line
# to $W/locks. One that finds the lock held creates $W/queued, and waits its turn.
remote_state() {
  export TF_HTTP_ADDRESS=$SERVER/state/$1
  export TF_HTTP_LOCK_ADDRESS=$TF_HTTP_ADDRESS TF_HTTP_UNLOCK_ADDRESS=$TF_HTTP_ADDRESS
}

# await CONDITION waits until that shell command succeeds, and fails the check after two minutes.
await() {
  local deadline=$((SECONDS + 120))
  until eval "$1"; do
    ((SECONDS < deadline)) || { echo "waited in vain for: $1"; tail -n 20 ./*.log; exit 1; }
    sleep .1
  done
}

. ./check.sh
