// SPDX-License-Identifier: GPL-2.0
/* Tests the lab itself: writing N to `fire` fires N events, and 0 makes the kernel warn. */
#include <linux/module.h>

#define CREATE_TRACE_POINTS
#include "hello_trace.h"

static int fire(const char *text, const struct kernel_param *param)
{
	unsigned int count, i;
	int error = kstrtouint(text, 0, &count);

	if (error)
		return error;
	WARN_ON(!count);
	for (i = 0; i < count; i++)
		trace_hello(0x1122334455660000ULL + i);
	return 0;
}
module_param_call(fire, fire, NULL, NULL, 0200);

MODULE_DESCRIPTION("Fires one event");
MODULE_LICENSE("GPL");
