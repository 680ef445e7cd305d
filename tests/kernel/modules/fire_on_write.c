// SPDX-License-Identifier: GPL-2.0
/* The end of a module that has a fire(), which runs when its parameter "fire" is written. */
#include <linux/module.h>

static int fire_on_write(const char *text, const struct kernel_param *param)
{
	fire();
	return 0;
}

static const struct kernel_param_ops fire_ops = { .set = fire_on_write };
module_param_cb(fire, &fire_ops, NULL, 0200);

MODULE_DESCRIPTION("Fires trace events for a test");
MODULE_LICENSE("GPL");
