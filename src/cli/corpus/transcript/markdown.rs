//! Commands in Markdown: fenced blocks, and conversations saved by SpecStory.

use crate::cli::corpus::chunk::{Chunk, Framer, Kind};
use crate::cli::corpus::input::{Input, Mark};

/// The label and the body of each fenced block.
pub(super) fn fences(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let opening = &text[text.find("```")?..];
        let after = opening.trim_start_matches('`');
        let closing = format!("\n{}", &opening[..opening.len() - after.len()]);
        let (label, rest) = after.split_at(after.find('\n')?);
        let (body, rest) = rest.split_once(&closing)?;
        text = rest;
        Some((label.trim(), body))
    })
}

/// Cuts the commands out of SpecStory's `<tool-use data-tool-type="shell">` elements.
#[derive(Default)]
pub(crate) struct Specstory {
    element: Vec<u8>,
}

impl Framer for Specstory {
    fn advance(&mut self, input: &mut Input, chunk: &mut Chunk) -> bool {
        let has = |text: &[u8], tag: &str| memchr::memmem::find(text, tag.as_bytes()).is_some();
        let mark = Mark { line: input.line, start: 0 };
        self.element.clear();
        let mut has_more = input.read_line(mark, &mut self.element);
        if !self.element.starts_with(b"<tool-use")
            || !has(&self.element, "data-tool-type=\"shell\"")
        {
            return has_more;
        }
        let mut last_line = 0;
        while has_more
            && !has(&self.element[last_line..], "</tool-use>")
            && !mark.is_too_large(&self.element)
        {
            last_line = self.element.len();
            has_more = input.read_line(mark, &mut self.element);
        }
        match command(&String::from_utf8_lossy(&self.element).replace("\r\n", "\n")) {
            Some(command) => chunk.push(mark.line, Kind::Whole, &[command.as_bytes()]),
            None => chunk.push(mark.line, Kind::Warning, &[b"a call's command is not written out"]),
        }
        has_more
    }
}

/// The command comes before its output: in the summary, alone on a line, or in a `bash` fence.
fn command(element: &str) -> Option<&str> {
    fn code(line: &str) -> Option<&str> {
        Some(line.split_once('`')?.1.rsplit_once('`')?.0)
    }
    let before_fences = element.split("```").next()?;
    let is_command =
        |line: &&str| line.starts_with("<summary>") || line.starts_with('`') && line.ends_with('`');
    let inline = before_fences.lines().filter(is_command).find_map(code);
    inline.or_else(|| {
        fences(element).next().filter(|(label, _)| *label == "bash").map(|(_, body)| body.trim())
    })
}
