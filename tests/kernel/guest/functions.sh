# SPDX-License-Identifier: MIT OR Apache-2.0
# shellcheck shell=dash
# What every guest script can use.

tracing=/sys/kernel/tracing

# start_tracing SYSTEM...: empties the buffer and turns these systems' events on.
start_tracing() {
	local system
	echo >$tracing/trace
	for system; do
		echo 1 >"$tracing/events/$system/enable"
	done
	echo 1 >$tracing/tracing_on
}

# save_capture FOLDER SYSTEM...: stops tracing, and saves the buffer's text, its raw pages and these
# systems' formats as tracefs lays them out. That leaves the buffer empty.
save_capture() {
	local folder=$1 system file
	shift
	echo 0 >$tracing/tracing_on
	for file in trace saved_cmdlines events/header_page events/header_event; do
		save_file "$folder" "$tracing/$file"
	done
	for system; do
		for file in "$tracing/events/$system"/*/format; do
			save_file "$folder" "$file"
		done
	done
	echo 0 >$tracing/buffer_percent
	for file in "$tracing"/per_cpu/cpu*/trace_pipe_raw; do
		drain "$file" "$folder/${file#"$tracing"/}"
	done
}

save_file() {
	local copy="$1/${2#"$tracing"/}"
	mkdir -p "${copy%/*}"
	cat "$2" >"$copy"
}

# drain PIPE COPY: reading an empty buffer blocks, so read pages while its statistics show records.
drain() {
	local page=4096
	[ ! -e $tracing/buffer_subbuf_size_kb ] || page=$(($(cat $tracing/buffer_subbuf_size_kb) * 1024))
	mkdir -p "${2%/*}"
	until is_empty "${1%/*}/stats"; do
		dd bs="$page" count=1 status=none
	done <"$1" >"$2"
}

is_empty() {
	local entries
	read -r _ entries <"$1"
	[ "$entries" = 0 ]
}

# wait_for COMMAND...: until it succeeds. The host's timeout ends a wait that never does.
wait_for() {
	until "$@"; do
		sleep 0.1
	done
}
