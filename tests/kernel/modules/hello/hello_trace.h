/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM hello

#if !defined(_HELLO_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _HELLO_TRACE_H

#include <linux/tracepoint.h>

TRACE_EVENT(hello,
	TP_PROTO(u64 value),
	TP_ARGS(value),
	TP_STRUCT__entry(__field(u64, value)),
	TP_fast_assign(__entry->value = value;),
	TP_printk("value=%llx", __entry->value)
);

#endif

#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE hello_trace
#include <trace/define_trace.h>
