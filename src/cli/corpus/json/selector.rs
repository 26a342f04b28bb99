//! Finds the command in a JSON record.

use smallvec::SmallVec;

use super::view::{Json, Object, describe_error};
use crate::cli::corpus::chunk::{Chunk, Command, Field, Kind, Sink, Value};
use crate::cli::corpus::names::{command_rank, listing, same_name};
use crate::cli::corpus::transcript;

#[derive(Clone)]
enum Step {
    /// A member, or if it is a number, also an array's item.
    Key(String),
    /// Each item of an array, as a row of its own.
    Each,
}

impl Step {
    fn enters_array(&self) -> bool {
        match self {
            Self::Key(key) => key.parse::<usize>().is_ok(),
            Self::Each => true,
        }
    }
}

/// The way from a record to its commands.
pub(crate) struct Selector {
    /// As the user wrote it, or `command`. A member of this very name beats the steps.
    name: String,
    steps: Vec<Step>,
    /// A record that is a string or an array of strings is a command.
    takes_bare: bool,
}

/// What the first records of a file turn out to be.
pub(crate) enum Survey {
    Rows(Selector),
    Transcript,
    /// Objects with no command in sight.
    Foreign,
    /// Strings, arrays or broken records.
    Bare,
}

impl Survey {
    /// Goes by most of the records, so that one odd row does not decide for its file.
    pub fn of(chunk: &Chunk, is_document: bool) -> Self {
        let records = chunk.records.iter().filter(|record| record.kind != Kind::Error);
        let texts = records.filter_map(|record| str::from_utf8(chunk.bytes_of(record)).ok());
        let texts = texts.filter(|text| text.trim_start().starts_with('{'));
        let objects: Vec<Object> = texts.filter_map(|text| Object::parse(text).ok()).collect();
        let (direct, others): (Vec<_>, Vec<_>) =
            objects.iter().partition(|object| command_key(object).is_some());
        if others.iter().filter(|object| transcript::is_record(object)).count() > direct.len() {
            return Self::Transcript;
        }
        let key = direct.iter().filter_map(|object| command_key(object)).min();
        let steps = key.map(|(_, key)| vec![Step::Key(key.into())]);
        match steps.or_else(|| objects.iter().find_map(nested_path)) {
            Some(steps) => Self::Rows(Selector { steps, ..Selector::inferred(is_document) }),
            None if objects.is_empty() => Self::Bare,
            None => Self::Foreign,
        }
    }
}

/// The rank and the name of the member that is likeliest to hold a command.
fn command_key<'a>(object: &'a Object) -> Option<(usize, &'a str)> {
    object.keys().filter_map(|key| Some((command_rank(key)?, key))).min()
}

fn command_path(object: &Object) -> Option<Vec<Step>> {
    Some(vec![Step::Key(command_key(object)?.1.into())])
}

/// The way into a hook's event, or into a document that wraps its rows: `{"rows": [{…}]}`.
fn nested_path(object: &Object) -> Option<Vec<Step>> {
    object.0.iter().find_map(|(key, value)| {
        let mut steps = vec![Step::Key(key.to_string())];
        if key == "tool_input" {
            steps.extend(command_path(&value.object()?)?);
            return Some(steps);
        }
        let mut first = None;
        value.each(&mut |item| first = first.or(Some(item)));
        steps.push(Step::Each);
        match first?.object() {
            Some(row) => steps.extend(command_path(&row)?),
            None if same_name(key, "commands") => {}
            None => return None,
        }
        Some(steps)
    })
}

impl Selector {
    /// For rows with a member `command`.
    pub fn inferred(takes_bare: bool) -> Self {
        Self { takes_bare, ..Self::parse("command") }
    }

    /// Reads a path such as `a.b`, `a[0].b`, `a[].b`, `a.*.b` or `/a/0/b`.
    pub fn parse(path: &str) -> Self {
        let spelt = path.strip_prefix("$.").unwrap_or(path).replace("[]", ".*");
        let separators: &[char] = if path.starts_with('/') { &['/'] } else { &['.', '[', ']'] };
        let keys = spelt.split(separators).filter(|key| !key.is_empty());
        let steps = keys.map(|key| if key == "*" { Step::Each } else { Step::Key(key.into()) });
        Self { name: path.into(), steps: steps.collect(), takes_bare: false }
    }

    pub fn decode(&self, record: &[u8], kind: Kind, sink: &mut Sink) {
        let Ok(text) = str::from_utf8(record) else { return sink.fail("not valid UTF-8") };
        let mut search = Search { selector: self, record, counted: 0, kind, sink };
        let parsed = if record.trim_ascii_start().starts_with(b"{") {
            Object::parse(text).map(|object| search.record(&object))
        } else {
            Json::parse(text).map(|value| search.bare(value))
        };
        if let Err(error) = parsed {
            let (message, lines) = describe_error(text, &error);
            sink.line += lines;
            sink.fail(&message);
        }
    }
}

/// One record's way along a selector.
struct Search<'a, 's> {
    selector: &'a Selector,
    record: &'a [u8],
    /// How much of the record the sink's line number accounts for.
    counted: usize,
    kind: Kind,
    sink: &'a mut Sink<'s>,
}

impl<'a> Search<'a, '_> {
    fn bare(&mut self, value: Json<'a>) {
        let Selector { takes_bare, steps, .. } = self.selector;
        if *takes_bare && (value.is_text() || value.is_array()) {
            self.emit(value, &[]);
        } else if value.is_array() && steps.first().is_some_and(Step::enters_array) {
            self.follow(value, steps, &[]);
        } else {
            self.sink.fail(&format!("the row is {}, not an object with a command", value.kind()));
        }
    }

    fn record(&mut self, object: &Object<'a>) {
        let Selector { name, steps, .. } = self.selector;
        // A key may itself hold dots, as in flattened tables.
        match object.position(name) {
            Some(position) => self.member(object, position, &[], None),
            // In a top-level array, the framer has already taken the step to each item.
            None if matches!(steps[..], [Step::Each, ..]) => self.object(object, &steps[1..], None),
            None => self.object(object, steps, None),
        }
    }

    /// `fields` are those of the row that the object is nested in; without them it is the row.
    fn object(&mut self, object: &Object<'a>, steps: &[Step], fields: Option<&[Field<'a>]>) {
        let Some((Step::Key(key), rest)) = steps.split_first() else {
            return self.sink.fail("the command is an object, not a string or an array of strings");
        };
        let similar = || object.keys().position(|name| same_name(name, key));
        match object.position(key).or_else(similar) {
            Some(position) => self.member(object, position, rest, fields),
            None if self.kind == Kind::Fragment && self.counted == 0 => {}
            None => self.sink.fail(&format!(
                "no field `{key}`; name the command's with --field. The fields are {}",
                listing(object.keys())
            )),
        }
    }

    fn member(
        &mut self,
        object: &Object<'a>,
        at: usize,
        rest: &[Step],
        fields: Option<&[Field<'a>]>,
    ) {
        let value = object.0[at].1;
        if let Some(fields) = fields {
            return self.follow(value, rest, fields);
        }
        // A member that merely leads to the command is kept, for what else it holds.
        let is_kept = |position| position != at || !rest.is_empty() && !value.is_array();
        let mut fields = SmallVec::<[Field; 4]>::new();
        for (position, (key, value)) in object.0.iter().enumerate() {
            if is_kept(position) {
                fields.push((key.clone(), Value::Json(value.0)));
            }
        }
        self.follow(value, rest, &fields);
    }

    fn follow(&mut self, value: Json<'a>, steps: &[Step], fields: &[Field<'a>]) {
        let Some((step, rest)) = steps.split_first() else { return self.emit(value, fields) };
        if let Some(object) = value.object() {
            return self.object(&object, steps, Some(fields));
        }
        if !value.is_array() {
            let message = format!("`{}` leads to {}", self.selector.name, value.kind());
            return self.sink.fail(&message);
        }
        let (wanted, rest) = match step {
            Step::Each => (None, rest),
            Step::Key(key) => key.parse().map_or((None, steps), |index: usize| (Some(index), rest)),
        };
        let mut count = 0;
        value.each(&mut |item| {
            match wanted {
                None => self.item(item, rest, fields),
                Some(index) if index == count => self.follow(item, rest, fields),
                Some(_) => {}
            }
            count += 1;
        });
        if let Some(index) = wanted.filter(|&index| index >= count) {
            self.sink.fail(&format!("`{}` finds no item {index}", self.selector.name));
        }
    }

    /// An array's item is a row: it has its own line and, if it is an object, its own fields.
    fn item(&mut self, item: Json<'a>, steps: &[Step], fields: &[Field<'a>]) {
        if let Some(offset) = item.offset_in(self.record) {
            let passed = &self.record[self.counted.min(offset)..offset];
            self.sink.line += memchr::memchr_iter(b'\n', passed).count() as u64;
            self.counted = offset;
        }
        match item.object() {
            Some(object) => self.object(&object, steps, None),
            None if steps.is_empty() => self.emit(item, fields),
            None => self.sink.fail(&format!("the row is {}, not an object", item.kind())),
        }
    }

    fn emit(&mut self, value: Json, fields: &[Field]) {
        if let Some(text) = value.text() {
            self.sink.row(Command::Text(&text, value.0), fields);
        } else if let Some(argv) = value.words() {
            self.sink.row(Command::Argv(&argv), fields);
        } else if value.is_text() {
            self.sink.fail("the command holds half of a surrogate pair");
        } else if value.is_array() {
            self.sink.fail("the command is an array that holds more than strings");
        } else {
            let kind = value.kind();
            self.sink.fail(&format!("the command is {kind}, not a string or an array of strings"));
        }
    }
}
