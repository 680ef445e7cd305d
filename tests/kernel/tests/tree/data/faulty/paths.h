/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* Mistakes that show only where values and paths are followed. Events that end in _ok are correct. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM paths

#if !defined(_FAULTY_PATHS_H) || defined(TRACE_HEADER_MULTI_READ)
#define _FAULTY_PATHS_H

#include <linux/fs.h>
#include <linux/tracepoint.h>

TRACE_EVENT(paths_alias,
	TP_PROTO(struct file *file),
	TP_ARGS(file),
	TP_STRUCT__entry(__field(u32, mode) __field(u32, links)),
	TP_fast_assign(
		struct inode *inode = file->f_inode;

		__entry->mode = inode ? inode->i_mode : 0;
		__entry->links = file->f_inode->i_generation; //~ unchecked_pointer
	),
	TP_printk("%u %u", __entry->mode, __entry->links)
);

TRACE_EVENT(paths_replaced_ok,
	TP_PROTO(struct inode *inode, struct inode *other),
	TP_ARGS(inode, other),
	TP_STRUCT__entry(__field(u32, mode)),
	TP_fast_assign(
		if (!inode)
			inode = other;
		__entry->mode = inode->i_mode;
	),
	TP_printk("%u", __entry->mode)
);

TRACE_EVENT(paths_copied_from,
	TP_PROTO(const u8 *address),
	TP_ARGS(address),
	TP_STRUCT__entry(__field(u8, known) __array(u8, mac, 6)),
	TP_fast_assign(
		__entry->known = address != NULL;
		memcpy(__entry->mac, address, 6); //~ unchecked_pointer
	),
	TP_printk("%u %pM", __entry->known, __entry->mac)
);

TRACE_EVENT(paths_added_to,
	TP_PROTO(u32 bit),
	TP_ARGS(bit),
	TP_STRUCT__entry(__field(u32, bits)),
	TP_fast_assign(
		__entry->bits |= bit; //~ unassigned
	),
	TP_printk("%u", __entry->bits)
);

TRACE_EVENT(paths_summed,
	TP_PROTO(const u32 *list, u32 n),
	TP_ARGS(list, n),
	TP_STRUCT__entry(__field(u32, good) __field(u32, sum) __array(u32, first, 4)),
	TP_fast_assign(
		u32 i, *out = __entry->first;

		__entry->good = 0;
		for (i = 0; i < 4; i++)
			*out++ = i < n ? list[i] : 0;
		for (i = 0; i < n; i++) {
			if (!list[i])
				continue;
			__entry->good++;
		}
		__entry->sum += n; //~ unassigned
	),
	TP_printk("%u %u %u", __entry->good, __entry->sum, __entry->first[0])
);

TRACE_EVENT(paths_short_on_one,
	TP_PROTO(const void *address, bool is_wide),
	TP_ARGS(address, is_wide),
	TP_STRUCT__entry(__array(u8, address, 16)),
	TP_fast_assign(
		if (!is_wide)
			memcpy(__entry->address, address, 4); //~ unassigned
		else
			memcpy(__entry->address, address, 16);
	),
	TP_printk("%pI6", __entry->address)
);

TRACE_EVENT(paths_cleared_first_ok,
	TP_PROTO(const void *address, u32 len),
	TP_ARGS(address, len),
	TP_STRUCT__entry(__field(u32, len) __array(u8, address, 16) __array(u8, head, 16)),
	TP_fast_assign(
		memset(__entry->address, 0, 16);
		memcpy(__entry->address, address, 4);
		__entry->len = len;
		if (__entry->len > 16)
			__entry->len = 16;
		memcpy(__entry->head, address, __entry->len);
	),
	TP_printk("%u %pI6 %pI6", __entry->len, __entry->address, __entry->head)
);

TRACE_EVENT(paths_clamped_too_late,
	TP_PROTO(const void *bytes, u32 len),
	TP_ARGS(bytes, len),
	TP_STRUCT__entry(__array(u8, head, 16)),
	TP_fast_assign(
		u32 kept = min(len, 16U);

		kept = kept * 2;
		memcpy(__entry->head, bytes, kept); //~ unbounded
	),
	TP_printk("%pI6", __entry->head)
);

TRACE_EVENT(paths_common_forms_ok,
	TP_PROTO(const u8 *key, struct inode *inode, u32 lane),
	TP_ARGS(key, inode, lane),
	TP_STRUCT__entry(
		__array(u32, lanes, 4)
		__array(char, kind, 8)
		__dynamic_array(u8, key, key ? 8 : 0)
		__field(u8, minor)
	),
	TP_fast_assign(
		memset(__entry->lanes, 0, sizeof(__entry->lanes));
		__entry->lanes[lane] = 1;
		memcpy(__entry->kind, "key", sizeof("key"));
		__entry->minor = iminor(inode);
		memcpy(__get_dynamic_array(key), key, key ? 8 : 0);
	),
	TP_printk("%u %s %u %s", __entry->lanes[0], __entry->kind, __entry->minor,
		  __print_hex(__get_dynamic_array(key), __get_dynamic_array_len(key)))
);

TRACE_EVENT(paths_dead_ends_ok,
	TP_PROTO(struct inode *inode, int kind),
	TP_ARGS(inode, kind),
	TP_STRUCT__entry(__field(u32, size) __field(u32, mode)),
	TP_fast_assign(
		if (!inode)
			BUG();
		__entry->mode = inode->i_mode;
		switch (kind) {
		case 1:
			__entry->size = 4;
			break;
		default:
			unreachable();
		}
	),
	TP_printk("%u %u", __entry->size, __entry->mode)
);

TRACE_EVENT(paths_wide,
	TP_PROTO(u64 bytes),
	TP_ARGS(bytes),
	TP_STRUCT__entry(__field(unsigned long, bytes)),
	TP_fast_assign(
		__entry->bytes = bytes; //~ type
	),
	TP_printk("%lu", __entry->bytes)
);

#endif

#include <trace/define_trace.h>
