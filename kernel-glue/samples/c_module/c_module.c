// SPDX-License-Identifier: GPL-2.0
/* Fires a generated event from C, when it loads. */
#include <linux/module.h>

#define CREATE_TRACE_POINTS
#include "sample_c_trace.h"

static int listeners;

int sample_c_register(void)
{
	listeners++;
	return 0;
}

void sample_c_unregister(void)
{
	listeners--;
}

static __printf(1, 2) void sample_log(const char *fmt, ...)
{
	va_list args;
	struct va_format message = { .fmt = fmt, .va = &args };

	va_start(args, fmt);
	trace_sample_c_log(THIS_MODULE, sample_c_register, &message);
	va_end(args);
}

static int __init sample_init(void)
{
	sample_log("%d listening", listeners);
	return 0;
}
module_init(sample_init);

MODULE_DESCRIPTION("Fires a tpgen event from C");
MODULE_LICENSE("GPL");
