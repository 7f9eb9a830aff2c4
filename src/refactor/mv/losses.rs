//! What a move does to loading, by the model before and after it.

use std::collections::BTreeSet;

use super::{Move, Plan};
use crate::change::Expect;
use crate::loader::{Load, Miss, Model, When};
use crate::project::Project;
use crate::syntax::{path, text};

/// Adds to `plan` its claims, what it stops from loading, and the rules that moved files get away from.
pub(super) fn compare(
    shift: &Move,
    (project, model): (&Project, &Model),
    after: &Project,
    entries: &[String],
    plan: &mut Plan,
) {
    let new_model = Model::new(after, &model.viewpoint);
    let back = Move { from: shift.to, to: shift.from };
    let mut changed = BTreeSet::new();
    for load in new_model.loads() {
        if !model.loads_of(&back.after(&load.path)).any(|old| old.when == load.when) {
            changed.insert(load.path.clone());
        }
    }
    for load in model.loads() {
        let file = shift.after(&load.path);
        let now: Vec<&Load> = new_model.loads_of(&file).collect();
        let is_same = now.iter().any(|new| new.when == load.when);
        if !is_same {
            changed.insert(file.clone());
        }
        let is_met =
            |read: &str| now.iter().any(|new| new.when == When::Startup || new.when.is_met_by(&shift.after(read)));
        let is_kept = match &load.when {
            When::Matching { base, scope } => {
                let matched = shift.matched(project, entries, base, scope);
                let left = matched.iter().filter(|file| !is_met(file)).count();
                let keeps_the_rest = is_same
                    || project.matching(base, scope).iter().all(|read| shift.of(read).is_some() || is_met(read));
                let is_alive = left < matched.len() || now.iter().any(|new| new.is_alive(after));
                if left > 0 && is_alive && keeps_the_rest {
                    let why = format!("this rule no longer loads for {} that moved", text::count(left, "file"));
                    plan.leftovers.push((file.clone(), None, why));
                }
                (is_same && left == 0) || (is_alive && keeps_the_rest) || !load.is_alive(project)
            }
            When::Under(folder) => {
                let covers = |new: &&Load| match &new.when {
                    When::Under(new_folder) => path::is_within(&shift.after(folder), new_folder),
                    when => *when == When::Startup,
                };
                now.iter().any(covers)
            }
            When::Startup => is_same,
        };
        if !is_kept {
            plan.stops.push(format!("`{}` would no longer load {}", load.path, load.when));
        }
    }
    for skip in model.skips() {
        let file = shift.after(&skip.name);
        if let (Miss::Excluded(pattern), true) = (&skip.miss, new_model.is_loaded(&file)) {
            plan.leftovers.push((
                file,
                None,
                format!("`{pattern}` in `claudeMdExcludes` no longer excludes this file"),
            ));
        }
    }
    plan.fix.expects.extend(changed.into_iter().map(Expect::Changes));
}
