/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* One of each thing that import puts into the language, and one that it cannot. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM sampler

#if !defined(_SAMPLER_H) || defined(TRACE_HEADER_MULTI_READ)
#define _SAMPLER_H

#include <linux/dma-direction.h>
#include <linux/fs.h>
#include <linux/sched.h>
#include <linux/socket.h>
#include <linux/tracepoint.h>

#define DIRECTIONS EM(BIDIRECTIONAL) EMe(TO_DEVICE)
#undef EM
#undef EMe
#define EM(name) TRACE_DEFINE_ENUM(DMA_##name);
#define EMe(name) TRACE_DEFINE_ENUM(DMA_##name);
DIRECTIONS
#undef EM
#undef EMe
#define EM(name) { DMA_##name, #name },
#define EMe(name) { DMA_##name, #name }

#define show_flags(flags) __print_flags(flags, ",", { S_SYNC, "sync" }, { S_NOATIME, "noatime" })

/*
 * A request changes hands.
 */
DECLARE_EVENT_CLASS(sampler_request,
	TP_PROTO(struct inode *inode, const struct dentry *dentry, enum dma_data_direction direction),
	TP_ARGS(inode, dentry, direction),
	TP_STRUCT__entry(
		__field(dev_t, dev)
		__field(loff_t, size) /* In bytes. */
		__field(unsigned int, flags)
		__field(enum dma_data_direction, direction)
		__field(unsigned int, dentry_flags)
		__array(char, comm, TASK_COMM_LEN)
		__array(char, label, 12)
		__string(fs, inode->i_sb->s_id)
	),
	TP_fast_assign(
		__entry->dev = inode->i_sb->s_dev;
		__entry->size = i_size_read(inode);
		__entry->flags = READ_ONCE(inode->i_flags);
		__entry->direction = direction;
		if (dentry)
			__entry->dentry_flags = dentry->d_flags;
		else
			__entry->dentry_flags = 0;
		memcpy(__entry->comm, current->comm, TASK_COMM_LEN);
		snprintf(__entry->label, sizeof(__entry->label), "%x", inode->i_generation);
		__assign_str(fs);
	),
	TP_printk("%d:%d size=%lld %s %s dentry=%#x %-8s %s %s", MAJOR(__entry->dev),
		  MINOR(__entry->dev), __entry->size,
		  __entry->flags ? show_flags(__entry->flags) : "-",
		  __print_symbolic(__entry->direction, DIRECTIONS), __entry->dentry_flags,
		  __entry->comm, __entry->label, __get_str(fs))
);

#define DEFINE_SAMPLER_EVENT(name)						\
	DEFINE_EVENT(sampler_request, sampler_##name,				\
		TP_PROTO(struct inode *inode, const struct dentry *dentry,	\
			 enum dma_data_direction direction),			\
		TP_ARGS(inode, dentry, direction))

/* It is queued. */
DEFINE_SAMPLER_EVENT(queue);
#ifdef CONFIG_SMP
DEFINE_SAMPLER_EVENT(migrate);
#endif

TRACE_EVENT(sampler_peer,
	TP_PROTO(const struct sockaddr *peer),
	TP_ARGS(peer),
	TP_STRUCT__entry(__sockaddr(peer, 16)),
	TP_fast_assign(
#if IS_ENABLED(CONFIG_NET)
		__assign_sockaddr(peer, peer, 16);
#endif
	),
	TP_printk("%pISpc", __get_sockaddr(peer))
);

TRACE_EVENT_CONDITION(sampler_sum,
	TP_PROTO(int count),
	TP_ARGS(count),
	TP_CONDITION(count > 0),
	TP_STRUCT__entry(__field(int, sum)),
	TP_fast_assign(
		__entry->sum = 0;
		for (int i = 0; i < (count & 15); i++)
			__entry->sum += i;
	),
	TP_printk("sum=%d", __entry->sum)
);

#endif

#include <trace/define_trace.h>
