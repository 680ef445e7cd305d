// SPDX-License-Identifier: MIT OR Apache-2.0
//! What the hand-written header that a definition replaces draws already is not the definition's
//! to mend.

use std::fs;

use crate::{Compiled, Error, Header, Stage, Tree, Unit};

/// The text of the tree's header that `header` would replace, unless tpgen wrote that.
pub(super) fn handwritten_version(tree: &Tree, header: &Header) -> Option<String> {
    let old = fs::read(tree.source.join(&header.path)).ok()?;
    let old = String::from_utf8_lossy(&old).into_owned();
    (!old.contains(tp_codegen::emit::c::MARKER)).then_some(old)
}

/// Compiles `unit` with that version, if there is one.
pub(super) fn compile_handwritten(
    stage: &Stage,
    unit: &Unit,
    header: &Header,
    variables: &[String],
) -> Result<Compiled, Error> {
    let Some(old) = handwritten_version(&stage.tree, header) else {
        return Ok(Compiled::default());
    };
    let file = stage.file(unit);
    let code = fs::read_to_string(&file).map_err(Error::io(&file))?;
    // Kbuild is silent about an object that it has made before.
    let before = stage.unit_like(unit, &format!("{}_before", unit.name), &code)?;
    stage.write(&header.path, old)?;
    let compiled = stage.compile(&[before], variables);
    stage.write(&header.path, &header.text)?;
    Ok(compiled?.pop().unwrap_or_default())
}

/// Each of `old` excuses the first of `new` that has the same `words`. Lines move, so a place is
/// no part of those.
pub(super) fn beyond<T, W: PartialEq>(
    mut new: Vec<T>,
    old: &[T],
    words: impl Fn(&T) -> W,
) -> Vec<T> {
    for old in old.iter().map(&words) {
        let same = new.iter().position(|new| words(new) == old);
        same.map(|at| new.remove(at));
    }
    new
}

#[cfg(test)]
mod tests {
    use super::beyond;

    #[test]
    fn an_old_report_excuses_one_new_report_with_its_words() {
        let new = vec![(1, "a"), (2, "b"), (3, "a"), (4, "c")];
        let old = [(7, "a"), (8, "c"), (9, "c"), (9, "d")];
        assert_eq!(beyond(new, &old, |it| it.1), [(2, "b"), (3, "a")]);
    }
}
