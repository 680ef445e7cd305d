// SPDX-License-Identifier: MIT OR Apache-2.0
//! `import --event`: a definition that takes over some of a header's events, and leaves the rest.

use tp_c::splice::chunk_to_take_over;
use tp_codegen::{suggest, Linux};

use super::{Draft, Imported};
use crate::handwritten::{Handwritten, Tracepoint};

pub(super) fn taking_over(
    header: &Handwritten,
    names: &[String],
    linux: Linux,
) -> Result<Imported, String> {
    let mut chosen: Vec<&Tracepoint> = Vec::new();
    for name in names {
        let tracepoint = named(header, name)?;
        let shares_chunk = |other: &&Tracepoint| other.chunk == tracepoint.chunk;
        let mut events = tracepoint.events.iter().filter(|_| tracepoint.is_class);
        let is_alone = header.tracepoints.iter().filter(shares_chunk).count() == 1
            && events.all(|event| event.chunk != tracepoint.chunk);
        if tracepoint.is_foreign {
            return Err(format!(
                "the record of `{name}` is that of the class `{}`, which is in another header",
                tracepoint.name
            ));
        }
        if !is_alone || chunk_to_take_over(&header.text, &tracepoint.name).ok() != tracepoint.chunk
        {
            return Err(format!(
                "`{}` comes of a macro that gives more than it, so it has no lines of its own to \
                 take over; import the whole header",
                tracepoint.name
            ));
        }
        if chosen.iter().all(|known| known.name != tracepoint.name) {
            chosen.push(tracepoint);
        }
    }
    let takes_over = chosen.iter().map(|it| it.name.clone()).collect();
    let mut draft = Draft::new(header, linux, Some(takes_over));
    for tracepoint in &chosen {
        let added = draft.add(tracepoint);
        added
            .map_err(|why| format!("`{}` cannot be imported, because of {why}", tracepoint.name))?;
    }
    draft.imported.resolved_conditions = super::comments::resolved_within(header, &chosen);
    draft.finish()
}

/// The class or the event of that name, or the class that has such an event.
fn named<'a>(header: &'a Handwritten, name: &str) -> Result<&'a Tracepoint, String> {
    let mut all = header.tracepoints.iter();
    let mut unread = header.unread.iter();
    match (
        all.find(|it| it.names().any(|own| own == name)),
        unread.find(|it| it.event.as_deref() == Some(name)),
    ) {
        (Some(tracepoint), _) => Ok(tracepoint),
        (_, Some(unread)) => Err(format!("`{name}` cannot be read: {}", unread.why)),
        _ => {
            let known = header.tracepoints.iter().flat_map(Tracepoint::names);
            let help = suggest(name, known, "`tpgen layout` lists those that it has");
            Err(format!(
                "in this configuration it has no event or class `{name}`; {help}"
            ))
        }
    }
}
