#!/usr/bin/env bash
# The GitHub Action's run of nyx-dyn. action.yml passes its inputs as INPUT_* variables.
set -euo pipefail

program=$GITHUB_ACTION_PATH/build/nyx-dyn

# sudo resets the environment, which names the job's runtimes and may hold its secrets, so that
# travels through a pipe. SUDO_UID stays, and lets root read the user's repository.
# shellcheck disable=SC2317 # it is called by name
as_root() {
    export -p | sudo -n bash -c 'eval "$(cat)"; exec "$@"' - "$@"
}

# Whether the namespaces sandbox starts, with the given words in front of the program.
namespaces_start() {
    local status=0
    "$@" "$program" run --config "$trial/nyx-dyn.json" --sandbox namespaces &>/dev/null || status=$?
    [[ $status == [03] ]]
}

# Root needs no user namespace, so no setting of the machine has to change.
launcher=()
if [[ $INPUT_SANDBOX == @(auto|namespaces) && $EUID != 0 ]] && sudo -n true &>/dev/null; then
    trial=$(mktemp -d "$RUNNER_TEMP/nyx-dyn-trial.XXXXXX")
    echo '{"targets": [{"name": "trial", "command": ["true"], "classes": ["xxe"]}]}' \
        >"$trial/nyx-dyn.json"
    if ! namespaces_start && namespaces_start as_root; then
        launcher=(as_root)
    fi
    rm -r "$trial"
fi

since=$INPUT_SINCE
if [[ $since == auto ]]; then
    # The event's own base commit can lag behind the merge that was checked out; the branch cannot.
    since=${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}
    since=${since:-$MERGE_QUEUE_BASE}
fi

reports=$(mktemp -d "$RUNNER_TEMP/nyx-dyn-reports.XXXXXX")
options=(--sandbox "$INPUT_SANDBOX" --bundles "$reports/bundles" --format text --output -)
for pair in json:json sarif:sarif junit:xml markdown:md html:html; do
    options+=(--format "${pair%:*}" --output "$reports/nyx-dyn.${pair#*:}")
done
[[ -z $since ]] || options+=(--since "$since")
[[ -z $INPUT_CONFIG ]] || options+=(--config "$INPUT_CONFIG")
[[ -z $INPUT_BASELINE ]] || options+=(--baseline "$INPUT_BASELINE")
[[ -z $INPUT_SHARD ]] || options+=(--shard "$INPUT_SHARD")
[[ $INPUT_ALLOW_INCONCLUSIVE != true ]] || options+=(--allow-inconclusive)

# The log shows what targets wrote, which the runner must not take for workflow commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
status=0
"${launcher[@]}" "$program" run "${options[@]}" 2>&1 || status=$?
echo "::$token::"
((${#launcher[@]} == 0)) || sudo -n chown -hR "$(id -u):$(id -g)" "$reports"

printf 'status=%s\nreports=%s\n' "$status" "$reports" >>"$GITHUB_OUTPUT"
if [[ -f $reports/nyx-dyn.sarif ]]; then
    echo "sarif=$reports/nyx-dyn.sarif" >>"$GITHUB_OUTPUT"
fi
if [[ -f $reports/nyx-dyn.md ]]; then
    cat "$reports/nyx-dyn.md"
else
    printf '## nyx-dyn: nothing was tested\n\nThe log has the cause.\n'
fi >>"$GITHUB_STEP_SUMMARY"
exit "$status"
