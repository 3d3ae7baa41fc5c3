//! Replay of a trace by the reference evaluation of the input's own formulas, with nothing of the engines.

use icpsat_term::{Model, System, Target, Terms, Trace};

/// The first of these targets that the trace ends in, or why it is no run that ends in one.
///
/// Each state must have a value of the right sort for each of the system's variables.
pub fn replay<'a>(
    terms: &Terms,
    system: &System,
    trace: &Trace,
    targets: &[&'a Target],
) -> Result<&'a Target, String> {
    let last = trace.states.len().checked_sub(1).ok_or("it has no state")?;
    let mut model = Model { functions: trace.functions.clone(), ..Model::default() };
    for (step, state) in trace.states.iter().enumerate() {
        model.variables.extend(system.variables.iter().map(|it| it.current).zip(state.iter().cloned()));
        if !model.satisfies(terms, &[system.constraint]) {
            return Err(format!("at step {step}, a variable is outside its declared range"));
        }
        if step == 0 && !model.satisfies(terms, &[system.init]) {
            return Err("step 0 is not an initial state".to_owned());
        }
        if let Some(successor) = trace.states.get(step + 1) {
            model.variables.extend(system.variables.iter().map(|it| it.next).zip(successor.iter().cloned()));
            if !model.satisfies(terms, &[system.trans]) {
                return Err(format!("step {} does not follow from step {step}", step + 1));
            }
        }
    }
    let values = model.values(terms, &Vec::from_iter(targets.iter().map(|target| target.condition)));
    targets.iter().copied().find(|target| values[&target.condition].is_true()).ok_or_else(|| match targets {
        [only] => format!("its last step, {last}, is not in the target {:?}", only.name),
        _ => format!("its last step, {last}, is in no target"),
    })
}
