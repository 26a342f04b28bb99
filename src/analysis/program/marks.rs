//! The marks that the catalog puts on a command and its words, for the later stages.

use super::call::Call;
use crate::analysis::records::{CommandMarks, Usage, WordMarks};
use crate::analysis::walker::Walker;
use crate::catalog::Does;

impl<'a> Walker<'a> {
    /// `stated` is all that the call's entries, forms and options say.
    #[inline]
    pub(super) fn mark_call(&mut self, call: &Call<'a>, stated: Does, first_word: usize) {
        let mut marks = CommandMarks::stated(stated);
        let is_understood = call.problems.is_empty();
        let is_read = is_understood && !stated.intersects(Does::EFFECTS);
        if is_read || stated.contains(Does::KEEPS_HEAD) {
            marks -= CommandMarks::MOVES_HEAD;
        }
        // A word that is not understood may take the request back.
        if !is_understood {
            marks -= CommandMarks::DRY_RUN;
        }
        if !call.operands.is_empty() {
            marks -= CommandMarks::RUNS_ANYTHING;
        }
        self.out.mark_command(marks);
        if stated.contains(Does::REMOTE) {
            self.mark_neutral(call, first_word);
        }
    }

    #[cold]
    fn mark_neutral(&mut self, call: &Call<'a>, first_word: usize) {
        let listed = call.entry.bytes(call.entry.record.neutral).split(|&byte| byte == b' ');
        let mut is_neutral = false;
        for (word, record) in call.words.iter().zip(&mut self.out.analysis.words[first_word..]) {
            match record.usage {
                Usage::Option => {
                    is_neutral = listed.clone().any(|spelling| spelling == word.text.as_bytes())
                }
                Usage::Value => {}
                Usage::Head | Usage::Operand => continue,
            }
            record.marks.set(WordMarks::NEUTRAL, is_neutral);
        }
    }
}
