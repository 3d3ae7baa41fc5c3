//! A heap of variables by priority, in which a priority can change.

use icpsat_term::IdVec;

use crate::lit::Var;

const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Heap {
    /// Each parent has at least the priority of its children.
    entries: Vec<(f64, Var)>,
    positions: IdVec<Var, u32>,
}

impl Heap {
    pub(super) fn add_var(&mut self) {
        self.positions.push(ABSENT);
    }

    #[inline]
    pub(super) fn contains(&self, var: Var) -> bool {
        self.positions[var] != ABSENT
    }

    pub(super) fn top(&self) -> Option<Var> {
        self.entries.first().map(|&(_, var)| var)
    }

    pub(super) fn pop(&mut self) {
        let (_, var) = self.entries.swap_remove(0);
        self.positions[var] = ABSENT;
        if let Some(&entry) = self.entries.first() {
            self.sink(0, entry);
        }
    }

    pub(super) fn clear(&mut self) {
        self.entries.drain(..).for_each(|(_, var)| self.positions[var] = ABSENT);
    }

    /// Inserts a variable or changes its priority.
    #[inline]
    pub(super) fn set(&mut self, var: Var, priority: f64) {
        let position = self.positions[var] as usize;
        match self.entries.get(position) {
            Some(&(old, _)) if priority < old => self.sink(position, (priority, var)),
            Some(_) => self.rise(position, (priority, var)),
            None => {
                self.entries.push((priority, var));
                self.rise(self.entries.len() - 1, (priority, var));
            }
        }
    }

    #[inline]
    fn rise(&mut self, mut position: usize, entry: (f64, Var)) {
        while position > 0 && self.entries[(position - 1) / 2].0 < entry.0 {
            self.place(position, self.entries[(position - 1) / 2]);
            position = (position - 1) / 2;
        }
        self.place(position, entry);
    }

    fn sink(&mut self, mut position: usize, entry: (f64, Var)) {
        while let Some(left) = self.entries.get(2 * position + 1) {
            let right_wins = self.entries.get(2 * position + 2).is_some_and(|right| right.0 > left.0);
            let child = 2 * position + 1 + usize::from(right_wins);
            if self.entries[child].0 <= entry.0 {
                break;
            }
            self.place(position, self.entries[child]);
            position = child;
        }
        self.place(position, entry);
    }

    #[inline]
    fn place(&mut self, position: usize, entry: (f64, Var)) {
        self.entries[position] = entry;
        self.positions[entry.1] = position as u32;
    }
}
