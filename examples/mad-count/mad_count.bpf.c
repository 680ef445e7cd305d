// SPDX-License-Identifier: MIT OR Apache-2.0
/* Counts the MADs that pass through ib_umad, by management class. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "ib_umad.bpf.h"
#include "mad_count.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct state);
} state SEC(".maps");

static struct state *get_state(void)
{
	__u32 key = 0;

	return bpf_map_lookup_elem(&state, &key);
}

/* A result of 0 also keeps the event from perf. */
static __always_inline int count(__u8 class, enum step step)
{
	struct state *state = get_state();

	if (!state)
		return 0;
	if (!state->wanted[class]) {
		__sync_fetch_and_add(&state->others, 1);
		return 0;
	}
	__sync_fetch_and_add(&state->counts[class][step], 1);
	return 1;
}

SEC("tracepoint/ib_umad/ib_umad_write")
int on_write(struct ib_umad_write_ctx *ctx)
{
	return count(ctx->mgmt_class, WRITTEN);
}

SEC("tracepoint/ib_umad/ib_umad_read_recv")
int on_read_recv(struct ib_umad_read_recv_ctx *ctx)
{
	return count(ctx->mgmt_class, RECEIVED);
}

SEC("tracepoint/ib_umad/ib_umad_read_send")
int on_read_send(struct ib_umad_read_send_ctx *ctx)
{
	return count(ctx->mgmt_class, TIMED_OUT);
}

/* A raw program gets the two arguments, and the kernel fills no record for it. */
SEC("raw_tracepoint/ib_mad_ib_send_mad")
int on_send(struct bpf_raw_tracepoint_args *ctx)
{
	struct state *state = get_state();

	if (state && ctx->args[0] && ctx->args[1])
		__sync_fetch_and_add(&state->sends, 1);
	return 0;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
