/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* What a definition cannot say as it stands, which an import must keep or report. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM fragile

#if !defined(_FRAGILE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _FRAGILE_H

#include <linux/blk_types.h>
#include <linux/mm_types.h>
#include <linux/tracepoint.h>

const char *fragile_name(struct task_struct *task);
const char __rcu *fragile_shared_name(struct task_struct *task);
extern typeof(fragile_shared_name) fragile_shared_name;

#define show_fragile_state(x) __print_symbolic(x, { 1, "up" })

TRACE_EVENT(fragile_sizes,
	TP_PROTO(unsigned long pages),
	TP_ARGS(pages),
	TP_STRUCT__entry(
		__field(unsigned long, kib)
		__field(u32, size)
	),
	TP_fast_assign(
		__entry->kib = pages << (PAGE_SHIFT - 10);
		__entry->size = sizeof(struct page);
	),
	TP_printk("%lu %u", __entry->kib, __entry->size)
);

#ifdef CONFIG_NR_CPUS
TRACE_EVENT(fragile_number,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		__entry->x = x;
	),
	TP_printk("%u", __entry->x)
);
#endif

#ifdef CONFIG_FRAGILE_NOWHERE
#elif defined(CONFIG_TRACING)
TRACE_EVENT(fragile_second,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		__entry->x = x;
	),
	TP_printk("%u", __entry->x)
);
#endif

TRACE_EVENT(fragile_filter,
	TP_PROTO(int cpu),
	TP_ARGS(cpu),
	TP_STRUCT__entry(
		__field_ext(int, cpu, FILTER_CPU)
	),
	TP_fast_assign(
		__entry->cpu = cpu;
	),
	TP_printk("%d", __entry->cpu)
);

TRACE_EVENT(fragile_counted,
	TP_PROTO(const u8 *bytes, int n),
	TP_ARGS(bytes, n),
	TP_STRUCT__entry(
		__field(int, n)
		__dynamic_array(u8, bytes, n)
	),
	TP_fast_assign(
		__entry->n = n;
		memcpy(__get_dynamic_array(bytes), bytes, n);
	),
	TP_printk("%+d %s", __entry->n, __print_hex(__get_dynamic_array(bytes), __entry->n))
);

TRACE_EVENT(fragile_binary,
	TP_PROTO(const char *name, int n),
	TP_ARGS(name, n),
	TP_STRUCT__entry(
		__string_len(name, name, n)
	),
	TP_fast_assign(
		__assign_str(name);
	),
	TP_printk("%*pE", __get_dynamic_array_len(name) - 1, __get_str(name))
);

TRACE_EVENT(fragile_late,
	TP_PROTO(struct task_struct *task),
	TP_ARGS(task),
	TP_STRUCT__entry(
		__string(name, fragile_name(task))
	),
	TP_fast_assign(
		barrier();
		__assign_str(name);
	),
	TP_printk("%s", __get_str(name))
);

TRACE_EVENT(fragile_shared,
	TP_PROTO(struct task_struct *task),
	TP_ARGS(task),
	TP_STRUCT__entry(
		__string(name, fragile_shared_name(task))
	),
	TP_fast_assign(
		__assign_str(name);
	),
	TP_printk("%s", __get_str(name))
);

TRACE_EVENT(fragile_order,
	TP_PROTO(__be16 protocol, enum req_op op),
	TP_ARGS(protocol, op),
	TP_STRUCT__entry(
		__field(bool, is_ip)
		__field(bool, is_write)
	),
	TP_fast_assign(
		__entry->is_ip = protocol == htons(0x0800);
		__entry->is_write = op == REQ_OP_WRITE;
	),
	TP_printk("%d %d", __entry->is_ip, __entry->is_write)
);

#ifdef CONFIG_TRACING
#define FRAGILE_EVENT TRACE_EVENT
#else
#define FRAGILE_EVENT TRACE_EVENT_NOP
#endif

FRAGILE_EVENT(fragile_wrapped,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		__entry->x = x;
	),
	TP_printk("%u", __entry->x)
);

#endif

#include <trace/define_trace.h>
