/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* Probes and formats whose meaning a translation can easily change. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM tricky

#if !defined(_TRICKY_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRICKY_H

#include <linux/fs.h>
#include <linux/tracepoint.h>

#ifndef _TRICKY_HELPERS
#define _TRICKY_HELPERS
static u32 tricky_count;

/* The name has no NUL, and the tail is longer than it says. */
struct tricky_label {
	char name[4];
	char tail[1];
};

static const struct tricky_label *tricky_label __used = (const void *)"name and a tail";
static const struct tricky_label *tricky_moving = (const void *)"0123456789abcdef";

static inline void tricky_move(void)
{
	tricky_moving = (const void *)&tricky_moving->name[1];
}

static inline u32 tricky_next(void)
{
	return ++tricky_count;
}
#endif

TRACE_EVENT(tricky_calls,
	TP_PROTO(u32 start),
	TP_ARGS(start),
	TP_STRUCT__entry(
		__field(u32, last)
		__field(u32, now)
		__field(u32, delta)
		__field(u32, low)
		__field(u32, high)
	),
	TP_fast_assign(
		__entry->now = tricky_next();
		__entry->delta = __entry->now - start;
		if (tricky_next() & 2) {
			__entry->low = 1;
			__entry->high = 2;
		} else {
			__entry->low = 3;
			__entry->high = 4;
		}
		__entry->last = tricky_next();
	),
	TP_printk("\t%u\t%u %u %u %u", __entry->last, __entry->now, __entry->delta, __entry->low,
		  __entry->high)
);

TRACE_EVENT(tricky_once,
	TP_PROTO(struct inode *inode),
	TP_ARGS(inode),
	TP_STRUCT__entry(__field(unsigned long, pages)),
	TP_fast_assign(
		struct address_space *mapping;

		mapping = READ_ONCE(inode->i_mapping);
		if (mapping)
			__entry->pages = mapping->nrpages;
		else
			__entry->pages = 0;
	),
	TP_printk("%lu", __entry->pages)
);

#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsign-compare"
#endif

TRACE_EVENT(tricky_numbers,
	TP_PROTO(int x),
	TP_ARGS(x),
	TP_STRUCT__entry(
		__field(u8, low)
		__field(u64, wide)
		__field(u64, a)
		__field(u64, b)
		__field(u8, c)
		__field(s64, d)
	),
	TP_fast_assign(
		__entry->low = 1 << ((x + 6) & 31);
		__entry->wide = 1 << ((x + 27) & 31);
		__entry->a = (x & 1 ? 1U : 2U) - 3;
		__entry->b = (x & 1 ? 1ULL : 2ULL) << 40;
		__entry->c = (x & 1 ? 200 : 100) * 2 / 4;
		__entry->d = x & 1 ? -1 : 1U;
	),
	TP_printk("%u %llx %llu %llu %u %lld", __entry->low, __entry->wide, __entry->a, __entry->b,
		  __entry->c, __entry->d)
);

#pragma GCC diagnostic pop

DECLARE_EVENT_CLASS(tricky_tables,
	TP_PROTO(int x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(u32, y) __field(s8, z)),
	TP_fast_assign(
		__entry->y = x % 4 - 1;
		__entry->z = x % 4 - 1;
	),
	TP_printk("%-08u| %s %s %s", __entry->y,
		  __print_symbolic(__entry->y, { -1, "neg" }, { 2, "two" }),
		  __print_symbolic(__entry->z, { 255, "ff" }, { 1, "one" }),
		  __print_flags(__entry->y, "|", { 1, "A" }, { 1, "A2" }, { 6, "BC" }, { 0, "none" }))
);

#define DEFINE_TRICKY_EVENT(name)						\
	void tricky_log_##name(int x);						\
	DEFINE_EVENT(tricky_tables, tricky_##name, TP_PROTO(int x), TP_ARGS(x))

DEFINE_TRICKY_EVENT(table);

TRACE_EVENT(tricky_branches,
	TP_PROTO(const u8 *address, const char *name, int kind),
	TP_ARGS(address, name, kind),
	TP_STRUCT__entry(
		__array(u8, mac, 6)
		__field(u32, a)
		__field(int, b)
		__field(int, len)
		__dynamic_array(char, name, kind)
	),
	TP_fast_assign(
		if (address && kind & 1)
			memcpy(__entry->mac, address, 6);
		else
			memset(__entry->mac, 0, 6);
		__entry->b = -kind << 20;
		switch (kind) {
		case 0:
		case 5:
			__entry->b = 7;
			fallthrough;
		default:
			__entry->a = tricky_next() ?: 9;
			break;
		case 2:
			__entry->a = 1;
		}
		__entry->len = kind;
		memcpy(__get_str(name), name, kind);
	),
	TP_printk("%pM %u %d %.*s|", __entry->mac, __entry->a, __entry->b >> 21, __entry->len,
		  __get_str(name))
);

TRACE_EVENT(tricky_order,
	TP_PROTO(int x),
	TP_ARGS(x),
	TP_STRUCT__entry(
		__field(u32, after)
		__field(u32, call)
		__field(u32, before)
		__field(s64, lsn)
		__field(dma_addr_t, dma)
	),
	TP_fast_assign(
		__entry->before = tricky_count;
		__entry->call = tricky_next();
		__entry->after = tricky_count;
		__entry->lsn = (s64)x << 30;
		__entry->dma = x;
	),
	TP_printk("\"%u\" %u %u %u %pad", __entry->before, __entry->call, __entry->after,
		  (u32)(__entry->lsn >> 32), &__entry->dma)
);

TRACE_EVENT(tricky_in_place,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(u64, whole) __field(u32, rest)),
	TP_fast_assign(
		u64 time = x + 5000;

		__entry->rest = do_div(time, 1000);
		__entry->whole = time;
	),
	TP_printk("%llu %u", __entry->whole, __entry->rest)
);

TRACE_EVENT(tricky_two_steps,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(unsigned long, bits)),
	TP_fast_assign(
		__entry->bits = x;
		__set_bit(3, &__entry->bits);
	),
	TP_printk("%s", __print_flags(__entry->bits, "|", { 1, "LOW" }, { 1 << 31, "TOP" }))
);

TRACE_EVENT(tricky_copies,
	TP_PROTO(const u8 *bytes, int n),
	TP_ARGS(bytes, n),
	TP_STRUCT__entry(
		__dynamic_array(u8, exact, n)
		__dynamic_array(u8, roomy, n + 4)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(exact), bytes, n);
		memcpy(__get_dynamic_array(roomy), bytes, __get_dynamic_array_len(exact));
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(exact), __get_dynamic_array_len(exact)))
);

TRACE_EVENT(tricky_texts,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(
		__string_len(whole, tricky_label->name, 4)
		__string_len(part, tricky_label->name, x % 5)
		__string(chosen, x & 1 ? tricky_label->tail : "")
	),
	TP_fast_assign(
		__assign_str(whole);
		__assign_str(part);
		__assign_str(chosen);
	),
	TP_printk("%s|%s|%s|", __get_str(whole), __get_str(part), __get_str(chosen))
);

TRACE_EVENT(tricky_tail,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__string_len(tail, tricky_label->tail, x % 9)),
	TP_fast_assign(__assign_str(tail);),
	TP_printk("%s|", __get_str(tail))
);

TRACE_EVENT(tricky_foregone,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(u32, x) __field(u32, never)),
	TP_fast_assign(
		__entry->x = 0;
		__entry->never = (__entry->x = x) && 0;
	),
	TP_printk("%u %u", __entry->x, __entry->never)
);

TRACE_EVENT(tricky_comma,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(u32, one) __field(u32, x)),
	TP_fast_assign(
		__entry->one = (x++, 1);
		__entry->x = x;
	),
	TP_printk("%u %u", __entry->one, __entry->x)
);

TRACE_EVENT(tricky_scopes,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(u32, inner) __field(u32, outer)),
	TP_fast_assign(
		{
			u32 tricky_count = x;

			__entry->inner = tricky_count;
		}
		__entry->outer = tricky_count;
	),
	TP_printk("%u %u", __entry->inner, __entry->outer)
);

TRACE_EVENT(tricky_reloaded,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(u8, letter)),
	TP_fast_assign(
		__entry->letter = 0;
		if (tricky_moving) {
			tricky_move();
			__entry->letter = tricky_moving->name[0];
		}
	),
	TP_printk("%u", __entry->letter)
);

TRACE_EVENT(tricky_distance,
	TP_PROTO(const u32 *first, const u32 *last),
	TP_ARGS(first, last),
	TP_STRUCT__entry(__field(const u32 *, first) __field(const u32 *, last)),
	TP_fast_assign(
		__entry->first = first;
		__entry->last = last;
	),
	TP_printk("%ld", (long)(__entry->last - __entry->first))
);

TRACE_EVENT(tricky_macros,
	TP_PROTO(u32 x),
	TP_ARGS(x),
	TP_STRUCT__entry(__field(u64, ns) __field(u64, end)),
	TP_fast_assign(
		__entry->ns = mult_frac(x + 96000000, 1000000ULL, 19200);
		__entry->end = roundup(~x, 4096ULL);
	),
	TP_printk("%llu %llu", __entry->ns, __entry->end)
);

TRACE_EVENT(tricky_shortened,
	TP_PROTO(const u8 *bytes, int n),
	TP_ARGS(bytes, n),
	TP_STRUCT__entry(__field(int, n) __dynamic_array(u8, bytes, n)),
	TP_fast_assign(
		memcpy(__get_dynamic_array(bytes), bytes, n);
		n /= 2;
		__entry->n = n;
	),
	TP_printk("%s|", __print_hex(__get_dynamic_array(bytes), __entry->n))
);

#endif

#include <trace/define_trace.h>
