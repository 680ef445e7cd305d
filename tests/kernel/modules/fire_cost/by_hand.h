/* SPDX-License-Identifier: GPL-2.0 */
/* The events of rust_driver.rs as an author would write them without tpgen. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM by_hand

#if !defined(_BY_HAND_H) || defined(TRACE_HEADER_MULTI_READ)
#define _BY_HAND_H

#include <linux/tracepoint.h>

TRACE_EVENT(hand_job_state,
	TP_PROTO(u64 id, u8 state),
	TP_ARGS(id, state),
	TP_STRUCT__entry(__field(u64, id) __field(u8, state)),
	TP_fast_assign(__entry->id = id; __entry->state = state;),
	TP_printk("id=%llu state=%u", __entry->id, __entry->state)
);

TRACE_EVENT(hand_map,
	TP_PROTO(u64 va, u32 access, const char *label),
	TP_ARGS(va, access, label),
	TP_STRUCT__entry(__field(u64, va) __field(u32, access) __string(label, label)),
	TP_fast_assign(__entry->va = va; __entry->access = access; __assign_str(label);),
	TP_printk("%s va=0x%llx access=%x", __get_str(label), __entry->va, __entry->access)
);

TRACE_EVENT(hand_fw_message,
	TP_PROTO(u32 seq, const u8 *payload, size_t len),
	TP_ARGS(seq, payload, len),
	TP_STRUCT__entry(__field(u32, seq) __dynamic_array(u8, payload, len)),
	TP_fast_assign(__entry->seq = seq; memcpy(__get_dynamic_array(payload), payload, len);),
	TP_printk("seq=%u payload=%s", __entry->seq,
		  __print_hex_str(__get_dynamic_array(payload), __get_dynamic_array_len(payload)))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
