// SPDX-License-Identifier: MIT OR Apache-2.0

//! The kernel's functions that a probe must not call.

const SLEEPING: &str =
    "cond_resched copy_from_user copy_to_user down down_interruptible down_read \
    down_write get_user might_fault might_sleep msleep mutex_lock mutex_lock_interruptible \
    mutex_lock_killable put_user schedule schedule_timeout strncpy_from_user synchronize_rcu \
    usleep_range wait_for_completion";
const LOCKING: &str =
    "raw_spin_lock raw_spin_lock_irq raw_spin_lock_irqsave read_lock read_lock_bh \
    read_lock_irqsave spin_lock spin_lock_bh spin_lock_irq spin_lock_irqsave write_lock \
    write_lock_bh write_lock_irqsave";
const ALLOCATING: &str = "kasprintf kcalloc kmalloc kmalloc_array kstrdup kvmalloc kzalloc vmalloc";

/// What calling `name` does, if a probe must not do that.
pub fn hazard(name: &str) -> Option<&'static str> {
    let lists = [
        (SLEEPING, "may sleep"),
        (LOCKING, "takes a lock"),
        (ALLOCATING, "allocates"),
    ];
    let found = lists
        .into_iter()
        .find(|(list, _)| list.split(' ').any(|known| known == name));
    found.map(|(_, effect)| effect)
}

/// Why a probe must not call `name`, whose body `leads_to` that function.
pub(super) fn objection(name: &str, leads_to: Option<&str>) -> Option<String> {
    let call = match (hazard(name), leads_to) {
        (Some(effect), _) => format!("`{name}` {effect}"),
        (None, inner) => format!("`{name}` calls `{}`, which {}", inner?, hazard(inner?)?),
    };
    Some(format!(
        "{call}, and a probe runs with preemption off, perhaps under that very lock"
    ))
}
