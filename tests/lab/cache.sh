# SPDX-License-Identifier: MIT OR Apache-2.0
# shellcheck shell=bash
# The cache: entries that are made once, under a lock, and count only when marked as whole.

cache=$(realpath -m "${TPGEN_CACHE:-$HOME/.cache/tpgen}")
mkdir -p "$cache/state"

say() { echo "lab: $*" >&2; }
die() { say "error: $*"; exit 1; }

# A short hash of standard input, for an entry's name.
digest() { sha256sum | cut -c1-10; }

is_whole() { [[ -f $cache/state/$1.cpu && -d $cache/$1 ]]; }

# entry NAME COMMAND...: prints the entry's folder, running COMMAND in it first if it is not whole.
# Kernel builds hold absolute paths, so an entry is made in place and its mark is written last.
# The mark holds the CPU seconds that COMMAND took, so make dependencies before calling this.
entry() {
	local name=$1 state=$cache/state/$1
	shift
	is_whole "$name" && { echo "$cache/$name"; return; }
	(
		flock -n 9 || { say "waiting for another process to make $name"; flock 9; }
		is_whole "$name" && exit
		say "making $name (log: $state.log)"
		rm -rf "$state.cpu" "${cache:?}/$name"
		mkdir "$cache/$name"
		cd "$cache/$name" || exit
		TIMEFORMAT='%0U %0S'
		# A job, because bash would ignore errexit in a subshell whose status is tested.
		{ time { ("$@") >"$state.log" 2>&1; }; } 2>"$state.time" &
		wait $! || { tail -n 25 "$state.log" >&2; die "could not make $name"; }
		read -r user system <"$state.time"
		echo $((user + system)) >"$state.time"
		mv "$state.time" "$state.cpu"
	) 9>"$state.lock"
	echo "$cache/$name"
}

# What each entry cost when it was made.
report_costs() {
	local mark
	for mark in "$cache"/state/*.cpu; do
		if is_whole "$(basename "$mark" .cpu)"; then
			echo "$(<"$mark") $(basename "$mark" .cpu)"
		fi
	done | awk '{ printf "%6d %s\n", $1, $2; total += $1 } END { printf "%6d CPU seconds in all\n", total }'
}
