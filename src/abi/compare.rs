// SPDX-License-Identifier: MIT OR Apache-2.0
//! The changes from one ABI to another.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::{Abi, Events, FieldAbi};
use crate::{Error, Target};

/// What happened to an event or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ChangeKind {
    Added,
    Moved,
    Resized,
    Retyped,
    Renamed,
    Removed,
}

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// `system/event`, by its old name if it has one.
    pub event: String,
    /// The field, unless the whole event changed.
    pub field: Option<String>,
    /// What happened.
    pub change: ChangeKind,
    /// From what to what.
    pub detail: String,
    /// Whether a consumer of the old ABI goes wrong.
    pub breaks: bool,
    /// Where it happens, unless that is on every target compared.
    pub targets: Vec<&'static str>,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verdict, kind) = (
            if self.breaks { "breaks" } else { "ok" },
            format!("{:?}", self.change).to_lowercase(),
        );
        let field = self
            .field
            .as_ref()
            .map_or("the event".into(), |field| format!("`{field}`"));
        write!(f, "{verdict:6}  {}: {field} was {kind}", self.event)?;
        if !self.detail.is_empty() {
            write!(f, " {}", self.detail)?;
        }
        if !self.targets.is_empty() {
            write!(f, " on {}", self.targets.join(", "))?;
        }
        Ok(())
    }
}

impl Abi {
    fn is_a_kernel_s(&self) -> bool {
        self.linux.is_none()
    }

    fn events_on(&self, target: Target) -> Option<&Events> {
        let mut groups = self.layouts.iter();
        groups
            .find(|group| {
                self.is_a_kernel_s() || group.targets.iter().any(|name| name == target.name())
            })
            .map(|group| &group.events)
    }
}

fn targets(old: &Abi, new: &Abi, chosen: Option<Target>) -> Result<Vec<Target>, Error> {
    match (
        chosen,
        [old, new]
            .into_iter()
            .filter(|side| side.is_a_kernel_s())
            .collect::<Vec<_>>()
            .as_slice(),
    ) {
        (Some(target), _) => Ok(vec![target]),
        (None, []) => Ok(Target::ALL.into()),
        (None, [kernel]) if kernel.layouts.iter().all(|group| group.targets.is_empty()) => {
            Err(Error::Usage(
                "these are the events of a 32-bit kernel; say which with --target i386 or \
                 --target arm"
                    .into(),
            ))
        }
        (None, _) => Ok(vec![Target::X86_64]),
    }
}

pub(super) fn changes(old: &Abi, new: &Abi, target: Option<Target>) -> Result<Vec<Change>, Error> {
    let targets = targets(old, new, target)?;
    let mut all: Vec<Change> = Vec::new();
    for &target in &targets {
        let [Some(mut before), Some(mut after)] =
            [old, new].map(|side| side.events_on(target).cloned())
        else {
            return Err(Error::Input(format!(
                "the snapshot has no layout for {target}"
            )));
        };
        // Definitions say nothing of a kernel's other systems.
        match (old.is_a_kernel_s(), new.is_a_kernel_s()) {
            (true, false) => keep_systems_of(&after, &mut before),
            (false, true) => keep_systems_of(&before, &mut after),
            _ => {}
        }
        let earlier = all.len();
        for change in event_changes(&before, &after) {
            let same = |other: &&mut Change| {
                (&other.event, &other.field, &other.detail)
                    == (&change.event, &change.field, &change.detail)
            };
            match all[..earlier].iter_mut().find(same) {
                Some(same) => same.targets.push(target.name()),
                None => all.push(Change {
                    targets: vec![target.name()],
                    ..change
                }),
            }
        }
    }
    all.iter_mut()
        .filter(|change| change.targets.len() == targets.len())
        .for_each(|change| change.targets.clear());
    all.sort_by(|a, b| a.event.cmp(&b.event));
    Ok(all)
}

fn system(event: &str) -> &str {
    event.split('/').next().unwrap_or_default()
}

fn keep_systems_of(defined: &Events, kernel: &mut Events) {
    let systems: HashSet<_> = defined.keys().map(|event| system(event)).collect();
    kernel.retain(|event, _| systems.contains(system(event)));
}

fn change(event: &str, field: Option<&FieldAbi>, change: ChangeKind, detail: String) -> Change {
    Change {
        event: event.into(),
        field: field.map(|field| field.name.clone()),
        change,
        detail,
        breaks: change != ChangeKind::Added,
        targets: Vec::new(),
    }
}

fn event_changes(old: &Events, new: &Events) -> Vec<Change> {
    let mut added: Vec<_> = new
        .keys()
        .filter(|event| !old.contains_key(*event))
        .collect();
    let mut changes = Vec::new();
    for (event, fields) in old {
        if let Some(now) = new.get(event) {
            changes.extend(field_changes(event, fields, now));
            continue;
        }
        let is_twin = |other: &&String| {
            system(other) == system(event) && field_changes(event, fields, &new[*other]).is_empty()
        };
        changes.push(
            match added
                .iter()
                .position(is_twin)
                .filter(|_| added.iter().copied().filter(is_twin).count() == 1)
            {
                Some(index) => change(
                    event,
                    None,
                    ChangeKind::Renamed,
                    format!("to {}", added.remove(index)),
                ),
                None => change(event, None, ChangeKind::Removed, String::new()),
            },
        );
    }
    changes.extend(
        added
            .into_iter()
            .map(|event| change(event, None, ChangeKind::Added, String::new())),
    );
    changes
}

fn field_changes(event: &str, old: &[FieldAbi], new: &[FieldAbi]) -> Vec<Change> {
    let mut unpaired: Vec<_> = new.iter().collect();
    let mut take = |wanted: &dyn Fn(&FieldAbi) -> bool| {
        unpaired
            .iter()
            .position(|field| wanted(field))
            .map(|index| unpaired.remove(index))
    };
    let namesakes: Vec<_> = old
        .iter()
        .map(|before| take(&|after| after.name == before.name))
        .collect();
    let mut changes = Vec::new();
    for (before, namesake) in old.iter().zip(namesakes) {
        let mut report = |kind, detail| changes.push(change(event, Some(before), kind, detail));
        match namesake
            .or_else(|| take(&|after| (after.offset, after.size) == (before.offset, before.size)))
        {
            Some(after) => differences(before, after, &mut report),
            None => report(ChangeKind::Removed, String::new()),
        }
    }
    changes.extend(unpaired.into_iter().map(|field| {
        change(
            event,
            Some(field),
            ChangeKind::Added,
            format!("at offset {}", field.offset),
        )
    }));
    changes
}

fn differences(old: &FieldAbi, new: &FieldAbi, report: &mut impl FnMut(ChangeKind, String)) {
    fn differ<T: PartialEq>(old: Option<T>, new: Option<T>) -> bool {
        old.zip(new).is_some_and(|(old, new)| old != new)
    }
    if old.name != new.name {
        report(ChangeKind::Renamed, format!("to `{}`", new.name));
    }
    if old.offset != new.offset {
        report(
            ChangeKind::Moved,
            format!("from offset {} to {}", old.offset, new.offset),
        );
    }
    if old.size != new.size {
        report(
            ChangeKind::Resized,
            format!("from {} to {} bytes", old.size, new.size),
        );
    }
    let has_other_elements = old.size == new.size && differ(old.element_size, new.element_size);
    if old.shape != new.shape
        || has_other_elements
        || differ(old.signed, new.signed)
        || differ(old.byte_order, new.byte_order)
    {
        report(
            ChangeKind::Retyped,
            format!("from `{}` to `{}`", old.spelling, new.spelling),
        );
    }
    for (name, before) in &old.values {
        if let Some(after) = new.values.get(name).filter(|after| *after != before) {
            report(
                ChangeKind::Retyped,
                format!("from `{name} = {before}` to `{name} = {after}`"),
            );
        }
    }
}
