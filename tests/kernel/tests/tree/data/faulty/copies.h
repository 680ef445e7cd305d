/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* What a probe reserves and copies. Events that end in _ok are correct. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM copies

#if !defined(_FAULTY_COPIES_H) || defined(TRACE_HEADER_MULTI_READ)
#define _FAULTY_COPIES_H

#include <linux/device.h>
#include <linux/in6.h>
#include <linux/socket.h>
#include <linux/tracepoint.h>

/* A copy is sized by its destination. */
#ifndef _FAULTY_COPY_DEST
#define _FAULTY_COPY_DEST
struct zq_id { u8 id[8]; };
struct zq_box { u32 n; struct zq_id who; };
#endif

TRACE_EVENT(zq_peer,
	TP_PROTO(const struct sockaddr *sa),
	TP_ARGS(sa),
	TP_STRUCT__entry(
		__array(u8, addr, sizeof(struct sockaddr_in6))
	),
	TP_fast_assign(
		memcpy(__entry->addr, sa, sizeof(__entry->addr)); //~ unbounded
	),
	TP_printk("addr=%pISpc", __entry->addr)
);

TRACE_EVENT(zq_member,
	TP_PROTO(const struct zq_id *i),
	TP_ARGS(i),
	TP_STRUCT__entry(
		__array(u8, id, 32)
	),
	TP_fast_assign(
		memcpy(__entry->id, i->id, sizeof(__entry->id)); //~ unbounded
	),
	TP_printk("id=%s", __print_hex(__entry->id, 32))
);

TRACE_EVENT(zq_typed_pointer,
	TP_PROTO(const struct zq_id *i),
	TP_ARGS(i),
	TP_STRUCT__entry(
		__array(u8, id, 32)
	),
	TP_fast_assign(
		memcpy(__entry->id, i, sizeof(__entry->id)); //~ unbounded
	),
	TP_printk("id=%s", __print_hex(__entry->id, 32))
);

TRACE_EVENT(zq_address_of_member,
	TP_PROTO(const struct zq_box *b),
	TP_ARGS(b),
	TP_STRUCT__entry(
		__array(u8, id, 32)
	),
	TP_fast_assign(
		memcpy(__entry->id, &b->who, sizeof(__entry->id)); //~ unbounded
	),
	TP_printk("id=%s", __print_hex(__entry->id, 32))
);

/* Counted text with no NUL goes through __string, which runs strlen. */
TRACE_EVENT(zq_label,
	TP_PROTO(const u8 *text, int len),
	TP_ARGS(text, len),
	TP_STRUCT__entry(
		__field(int, len)
		__string(label, text)
	),
	TP_fast_assign(
		__entry->len = len;
		strncpy(__get_str(label), text, len); //~ unbounded
	),
	TP_printk("label=%.*s", __entry->len, __get_str(label))
);

TRACE_EVENT(zq_label_ok,
	TP_PROTO(const char *text, int len),
	TP_ARGS(text, len),
	TP_STRUCT__entry(
		__string_len(label, text, len)
	),
	TP_fast_assign(
		__assign_str(label);
	),
	TP_printk("label=%s", __get_str(label))
);

/* A run-time length overflows, or is off by one. */
TRACE_EVENT(zq_overflow,
	TP_PROTO(const u8 *blk),
	TP_ARGS(blk),
	TP_STRUCT__entry(
		__field(u8, n)
		__array(u8, buf, 34)
	),
	TP_fast_assign(
		__entry->n = blk[0];
		memcpy(__entry->buf, blk, __entry->n); //~ unbounded
	),
	TP_printk("%*phD", __entry->n, __entry->buf)
);

TRACE_EVENT(zq_overflow_in_switch,
	TP_PROTO(const u8 *blk, int mode),
	TP_ARGS(blk, mode),
	TP_STRUCT__entry(
		__field(u8, n)
		__array(u8, buf, 34)
	),
	TP_fast_assign(
		switch (mode) {
		case 1:
			__entry->n = blk[0] + 1;
			break;
		default:
			__entry->n = 1;
		}
		memcpy(__entry->buf, blk, __entry->n); //~ unbounded
	),
	TP_printk("%*phD", __entry->n, __entry->buf)
);

TRACE_EVENT(zq_plus_one_both,
	TP_PROTO(const u8 *src, u8 len),
	TP_ARGS(src, len),
	TP_STRUCT__entry(
		__dynamic_array(u8, buf, len + 1)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(buf), src, len + 1); //~ unbounded
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(buf), __get_dynamic_array_len(buf)))
);

TRACE_EVENT(zq_plus_one_copy,
	TP_PROTO(const u8 *src, u8 len),
	TP_ARGS(src, len),
	TP_STRUCT__entry(
		__dynamic_array(u8, buf, len)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(buf), src, len + 1); //~ unbounded
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(buf), __get_dynamic_array_len(buf)))
);

TRACE_EVENT(zq_clamped_ok,
	TP_PROTO(const u8 *src, u32 len),
	TP_ARGS(src, len),
	TP_STRUCT__entry(
		__field(u32, n)
		__array(u8, buf, 34)
	),
	TP_fast_assign(
		__entry->n = min_t(u32, len, 34);
		memset(__entry->buf, 0, 34);
		memcpy(__entry->buf, src, __entry->n);
	),
	TP_printk("%*phD", __entry->n, __entry->buf)
);

/* A text array that may end without a NUL is printed with %s. */
TRACE_EVENT(zq_strncpy,
	TP_PROTO(const char *n),
	TP_ARGS(n),
	TP_STRUCT__entry(
		__array(char, name, 8)
	),
	TP_fast_assign(
		strncpy(__entry->name, n, 8); //~ unbounded
	),
	TP_printk("name=%s", __entry->name)
);

TRACE_EVENT(zq_strcpy,
	TP_PROTO(const char *n),
	TP_ARGS(n),
	TP_STRUCT__entry(
		__array(char, name, 8)
	),
	TP_fast_assign(
		strcpy(__entry->name, n); //~ unbounded
	),
	TP_printk("name=%s", __entry->name)
);

TRACE_EVENT(zq_strscpy_too_long,
	TP_PROTO(const char *n),
	TP_ARGS(n),
	TP_STRUCT__entry(
		__array(char, name, 8)
	),
	TP_fast_assign(
		strscpy(__entry->name, n, 32); //~ unbounded
	),
	TP_printk("name=%s", __entry->name)
);

TRACE_EVENT(zq_strscpy_ok,
	TP_PROTO(const char *n),
	TP_ARGS(n),
	TP_STRUCT__entry(
		__array(char, name, 8)
	),
	TP_fast_assign(
		strscpy(__entry->name, n, 8);
	),
	TP_printk("name=%s", __entry->name)
);

/* A fixed-size memcpy out of a C string of any length. */
#ifndef _FAULTY_STRING_OVERREAD
#define _FAULTY_STRING_OVERREAD
struct zq_sess { const char *name; };
#endif

TRACE_EVENT(zq_link,
	TP_PROTO(const struct zq_sess *s),
	TP_ARGS(s),
	TP_STRUCT__entry(
		__array(char, name, 255)
	),
	TP_fast_assign(
		memcpy(__entry->name, s->name, 255); //~ unbounded
	),
	TP_printk("name=%s", __entry->name)
);

TRACE_EVENT(zq_device,
	TP_PROTO(const struct device *d),
	TP_ARGS(d),
	TP_STRUCT__entry(
		__array(char, name, 64)
	),
	TP_fast_assign(
		memcpy(__entry->name, dev_name(d), 64); //~ unbounded
	),
	TP_printk("name=%s", __entry->name)
);

TRACE_EVENT(zq_link_ok,
	TP_PROTO(const struct zq_sess *s),
	TP_ARGS(s),
	TP_STRUCT__entry(
		__array(char, name, 255)
	),
	TP_fast_assign(
		strscpy_pad(__entry->name, s->name, 255);
	),
	TP_printk("name=%s", __entry->name)
);

/* The reserved length and the copy each test something that can change. */
#ifndef _FAULTY_TWO_CONDITIONS
#define _FAULTY_TWO_CONDITIONS
struct zq_pkt { u8 len; const u8 *data; };
bool zq_wanted(const struct zq_pkt *p);
#endif

TRACE_EVENT(zq_frame,
	TP_PROTO(const struct zq_pkt *p),
	TP_ARGS(p),
	TP_STRUCT__entry(
		__dynamic_array(u8, body, zq_wanted(p) ? p->len : 0)
	),
	TP_fast_assign(
		if (zq_wanted(p))
			memcpy(__get_dynamic_array(body), p->data, p->len); //~ unbounded
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(body), __get_dynamic_array_len(body)))
);

TRACE_EVENT(zq_frame_ok,
	TP_PROTO(const struct zq_pkt *p),
	TP_ARGS(p),
	TP_STRUCT__entry(
		__dynamic_array(u8, body, zq_wanted(p) ? p->len : 0)
	),
	TP_fast_assign(
		if (__get_dynamic_array_len(body))
			memcpy(__get_dynamic_array(body), p->data, __get_dynamic_array_len(body));
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(body), __get_dynamic_array_len(body)))
);

/* Printing reads past the field. */
TRACE_EVENT(zq_bytes_as_count,
	TP_PROTO(const u32 *v, u8 n),
	TP_ARGS(v, n),
	TP_STRUCT__entry(
		__dynamic_array(u32, v, n)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(v), v, n * 4);
	),
	TP_printk("%s", __print_array(__get_dynamic_array(v), __get_dynamic_array_len(v), 4)) //~ unbounded
);

TRACE_EVENT(zq_hex_too_long,
	TP_PROTO(const u8 *v),
	TP_ARGS(v),
	TP_STRUCT__entry(
		__array(u8, v, 8)
	),
	TP_fast_assign(
		memcpy(__entry->v, v, 8);
	),
	TP_printk("%s", __print_hex(__entry->v, 16)) //~ unbounded
);

TRACE_EVENT(zq_count_ok,
	TP_PROTO(const u32 *v, u8 n),
	TP_ARGS(v, n),
	TP_STRUCT__entry(
		__dynamic_array(u32, v, n)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(v), v, n * 4);
	),
	TP_printk("%s", __print_array(__get_dynamic_array(v), __get_dynamic_array_len(v) / 4, 4))
);

/* A count of elements is taken for one of bytes. */
TRACE_EVENT(zq_quarter,
	TP_PROTO(const u32 *v),
	TP_ARGS(v),
	TP_STRUCT__entry(
		__dynamic_array(u32, v, 4)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(v), v, 4); //~ unassigned
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(v), __get_dynamic_array_len(v)))
);

TRACE_EVENT(zq_quarter_of_n,
	TP_PROTO(const u32 *v, u8 n),
	TP_ARGS(v, n),
	TP_STRUCT__entry(
		__dynamic_array(u32, v, n)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(v), v, n); //~ unassigned
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(v), __get_dynamic_array_len(v)))
);

TRACE_EVENT(zq_fourfold,
	TP_PROTO(const u32 *v),
	TP_ARGS(v),
	TP_STRUCT__entry(
		__dynamic_array(u8, v, 4)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(v), v, 16); //~ unbounded
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(v), __get_dynamic_array_len(v)))
);

TRACE_EVENT(zq_whole_ok,
	TP_PROTO(const u32 *v),
	TP_ARGS(v),
	TP_STRUCT__entry(
		__dynamic_array(u32, v, 4)
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(v), v, 16);
	),
	TP_printk("%s", __print_hex(__get_dynamic_array(v), __get_dynamic_array_len(v)))
);

/* The ring buffer takes this one only if no time stamp comes before it. */
TRACE_EVENT(zq_nearly_a_page,
	TP_PROTO(const u8 *v),
	TP_ARGS(v),
	TP_STRUCT__entry( //~ record_size
		__array(u8, v, 4056)
	),
	TP_fast_assign(
		memcpy(__entry->v, v, 4056);
	),
	TP_printk("%s", __print_hex(__entry->v, 16))
);

/* The record can outgrow a page. */
TRACE_EVENT(zq_list,
	TP_PROTO(const u64 *addr, int n),
	TP_ARGS(addr, n),
	TP_STRUCT__entry(
		__dynamic_array(u64, addr, n) //~ record_size
	),
	TP_fast_assign(
		memcpy(__get_dynamic_array(addr), addr, n * sizeof(u64));
	),
	TP_printk("%s", __print_array(__get_dynamic_array(addr), __get_dynamic_array_len(addr) / 8, 8))
);

TRACE_EVENT(zq_fixed,
	TP_PROTO(const u8 *p),
	TP_ARGS(p),
	TP_STRUCT__entry( //~ record_size
		__array(u8, blob, 9000)
	),
	TP_fast_assign(
		memcpy(__entry->blob, p, 9000);
	),
	TP_printk("%s", __print_hex(__entry->blob, 16))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
