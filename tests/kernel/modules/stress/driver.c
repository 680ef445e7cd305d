// SPDX-License-Identifier: GPL-2.0
/* Calls stress_fire() from a thread and from a timer interrupt on each of two CPUs. */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>

#define PERIOD_NS 700000

void stress_fire(u32 seq);

static struct task_struct *threads[2];
static atomic_t fired;
static bool running;
module_param(running, bool, 0600);

static void fire(void)
{
	guard(rcu)();
	if (READ_ONCE(running))
		stress_fire(atomic_inc_return(&fired));
}

static int get_fired(char *text, const struct kernel_param *param)
{
	/* A caller that saw "running" is done after this. */
	synchronize_rcu();
	return sysfs_emit(text, "%d\n", atomic_read(&fired));
}

static const struct kernel_param_ops fired_ops = { .get = get_fired };
module_param_cb(fired, &fired_ops, NULL, 0400);

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	fire();
	hrtimer_forward_now(timer, PERIOD_NS);
	return HRTIMER_RESTART;
}

static int run_thread(void *unused)
{
	struct hrtimer timer;

	hrtimer_setup_on_stack(&timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, PERIOD_NS, HRTIMER_MODE_REL_PINNED_HARD);
	while (!kthread_should_stop()) {
		for (int i = 0; i < 20; i++)
			fire();
		usleep_range(3000, 4000);
	}
	hrtimer_cancel(&timer);
	destroy_hrtimer_on_stack(&timer);
	return 0;
}

static int __init stress_init(void)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		threads[cpu] = kthread_run_on_cpu(run_thread, NULL, cpu, "stress/%u");
		BUG_ON(IS_ERR(threads[cpu]));
	}
	return 0;
}
module_init(stress_init);

static void __exit stress_exit(void)
{
	kthread_stop(threads[0]);
	kthread_stop(threads[1]);
}
module_exit(stress_exit);

MODULE_DESCRIPTION("Fires a Rust tracepoint from tasks and interrupts");
MODULE_LICENSE("GPL");
