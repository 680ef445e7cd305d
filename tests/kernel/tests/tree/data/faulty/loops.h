/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* Mistakes behind loops, jumps and helpers. Events that end in _ok are correct. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM loops

#if !defined(_LOOPS_H) || defined(TRACE_HEADER_MULTI_READ)
#define _LOOPS_H

#include <linux/spinlock.h>
#include <linux/tracepoint.h>

#ifndef _LOOPS_HELPERS
#define _LOOPS_HELPERS
struct loops_port { u32 lanes[4]; u8 mac[6]; bool up; u64 bytes; spinlock_t lock; };

static inline void loops_speed(u32 *out, struct loops_port *port)
{
	if (!port->up)
		return;
	*out = port->lanes[0];
}

static inline void loops_copy(u8 *to, const void *from, u32 len)
{
	memcpy(to, from, len);
}

static inline u32 loops_few(u32 n)
{
	switch (n) {
	case 0:
		return 1;
	case 1:
		return 2;
	}
	return n < 8 ? n : 8;
}

static inline u64 loops_bytes(struct loops_port *port)
{
	return port->bytes;
}
#endif

TRACE_EVENT(loops_stop_early,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u32, lanes, 4) //~ unassigned
	),
	TP_fast_assign(
		for (int i = 0; i < 3; i++)
			__entry->lanes[i] = port->lanes[i];
	),
	TP_printk("%s", __print_array(__entry->lanes, 4, 4))
);

TRACE_EVENT(loops_run_over,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u32, lanes, 4)
	),
	TP_fast_assign(
		for (int i = 0; i <= 4; i++)
			__entry->lanes[i] = n; //~ unbounded
	),
	TP_printk("%s", __print_array(__entry->lanes, 4, 4))
);

TRACE_EVENT(loops_trust_a_count,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u32, lanes, 4)
	),
	TP_fast_assign(
		for (int i = 0; i < n; i++)
			__entry->lanes[i] = 1; //~ unbounded
	),
	TP_printk("%s", __print_array(__entry->lanes, 4, 4))
);

TRACE_EVENT(loops_read_on,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u8, id, 8)
	),
	TP_fast_assign(
		for (int i = 0; i < 8; i++)
			__entry->id[i] = port->mac[i]; //~ unbounded
	),
	TP_printk("%s", __print_hex(__entry->id, 8))
);

TRACE_EVENT(loops_skip,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u32, lanes, 4) //~ unassigned
	),
	TP_fast_assign(
		for (int i = 0; i < 4; i++) {
			if (!port->lanes[i])
				continue;
			__entry->lanes[i] = n;
		}
	),
	TP_printk("%s", __print_array(__entry->lanes, 4, 4))
);

TRACE_EVENT(loops_in_two_ok,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u32, lanes, 4)
	),
	TP_fast_assign(
		int i;

		for (i = 0; i < n && i < 4; i++)
			__entry->lanes[i] = port->lanes[i];
		for (; i < 4; i++)
			__entry->lanes[i] = 0;
	),
	TP_printk("%s", __print_array(__entry->lanes, 4, 4))
);

TRACE_EVENT(loops_downwards_ok,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u32, lanes, 4)
	),
	TP_fast_assign(
		for (int i = 3; i >= 0; i--)
			__entry->lanes[i] = port->lanes[i];
	),
	TP_printk("%s", __print_array(__entry->lanes, 4, 4))
);

TRACE_EVENT(loops_break_in_a_case,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x) //~ unassigned
	),
	TP_fast_assign(
		switch (n) {
		case 1:
			if (port->up)
				break;
			fallthrough;
		default:
			__entry->x = n;
		}
	),
	TP_printk("%u", __entry->x)
);

TRACE_EVENT(loops_both_ways_ok,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		if (port->up)
			__entry->x = 1;
		if (!port->up)
			__entry->x = n;
	),
	TP_printk("%u", __entry->x)
);

TRACE_EVENT(loops_helper_assigns_at_times,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x) //~ unassigned
	),
	TP_fast_assign(
		loops_speed(&__entry->x, port);
	),
	TP_printk("%u", __entry->x)
);

TRACE_EVENT(loops_helper_assigns_ok,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		__entry->x = 0;
		loops_speed(&__entry->x, port);
	),
	TP_printk("%u", __entry->x)
);

TRACE_EVENT(loops_helper_copies,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u8, id, 8)
	),
	TP_fast_assign(
		loops_copy(__entry->id, port->lanes, 12); //~ unbounded
	),
	TP_printk("%s", __print_hex(__entry->id, 8))
);

TRACE_EVENT(loops_helper_clamps_ok,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u8, id, 8)
	),
	TP_fast_assign(
		memset(__entry->id, 0, 8);
		loops_copy(__entry->id, port->lanes, loops_few(n));
	),
	TP_printk("%s", __print_hex(__entry->id, 8))
);

TRACE_EVENT(loops_helper_follows,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign( //~ unchecked_pointer
		__entry->x = port ? n : 0;
		loops_speed(&__entry->x, port);
	),
	TP_printk("%u", __entry->x)
);

TRACE_EVENT(loops_helper_narrows,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		__entry->x = loops_bytes(port); //~ type
	),
	TP_printk("%u", __entry->x)
);

TRACE_EVENT(loops_guarded,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		__entry->x = 0;
		scoped_guard(spinlock, &port->lock) //~ unsafe
			__entry->x = n;
	),
	TP_printk("%u", __entry->x)
);

TRACE_EVENT(loops_clear_too_much,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u8, id, 8)
	),
	TP_fast_assign(
		memset(__entry->id, 0, 16); //~ unbounded
	),
	TP_printk("%s", __print_hex(__entry->id, 8))
);

TRACE_EVENT(loops_copy_at_an_offset,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u8, id, 8)
	),
	TP_fast_assign(
		memset(&__entry->id[0], 0, 8);
		memcpy(__entry->id + 4, port->mac, 6); //~ unbounded
	),
	TP_printk("%s", __print_hex(__entry->id, 8))
);

TRACE_EVENT(loops_words_as_bytes,
	TP_PROTO(const u32 *words, u8 n),
	TP_ARGS(words, n),
	TP_STRUCT__entry(
		__dynamic_array(u8, id, n)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(id), words, n * 4); //~ unbounded
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(id), __get_dynamic_array_len(id)))
);

TRACE_EVENT(loops_print_an_address,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u8, id, 8)
	),
	TP_fast_assign(
		memset(__entry->id, 0, 8);
	),
	TP_printk("%pI6c", __entry->id) //~ unbounded
);

TRACE_EVENT(loops_print_an_element,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__array(u8, id, 8)
	),
	TP_fast_assign(
		memset(__entry->id, 0, 8);
	),
	TP_printk("%u", __entry->id[8]) //~ unbounded
);

TRACE_EVENT(loops_print_an_errno,
	TP_PROTO(struct loops_port *port, u32 n),
	TP_ARGS(port, n),
	TP_STRUCT__entry(
		__field(u32, x)
	),
	TP_fast_assign(
		__entry->x = n;
	),
	TP_printk("%s", __print_symbolic(__entry->x, { -22, "invalid" })) //~ enum_value
);

#endif

#include <trace/define_trace.h>
