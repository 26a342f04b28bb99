//! JSON that is parsed one level at a time, and borrowed from its text.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

/// A valid JSON value.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a>(pub &'a RawValue);

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }

    pub fn source(self) -> &'a str {
        self.0.get()
    }

    pub fn is_array(self) -> bool {
        self.source().starts_with('[')
    }

    pub fn is_text(self) -> bool {
        self.source().starts_with('"')
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inner = self.source().strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
            return Some(Cow::Borrowed(inner));
        }
        serde_json::from_str(self.source()).ok().map(|Text(text)| text)
    }

    /// The items of an array of strings.
    pub fn words(self) -> Option<Vec<Cow<'a, str>>> {
        let words: Vec<Text> = serde_json::from_str(self.source()).ok()?;
        Some(words.into_iter().map(|Text(word)| word).collect())
    }

    pub fn object(self) -> Option<Object<'a>> {
        self.source().starts_with('{').then(|| Object::parse(self.source()).ok())?
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.object()?.get(key)
    }

    /// Visits the items of an array.
    pub fn each(self, visit: &mut dyn FnMut(Self)) {
        if self.is_array() {
            // The text is a valid array, so this cannot fail.
            let _ = serde_json::Deserializer::from_str(self.source()).deserialize_seq(Items(visit));
        }
    }

    /// What kind of value this is, for a message.
    pub fn kind(self) -> &'static str {
        match self.source().as_bytes().first() {
            Some(b'{') => "an object",
            Some(b'[') => "an array",
            Some(b'"') => "a string",
            Some(b'n') => "null",
            Some(b't' | b'f') => "a boolean",
            _ => "a number",
        }
    }

    /// How many bytes into `record`, of which it is a part, this value starts.
    pub fn offset_in(self, record: &[u8]) -> Option<usize> {
        record
            .get(..self.source().as_ptr().addr().checked_sub(record.as_ptr().addr())?)
            .map(<[u8]>::len)
    }
}

struct Items<'a, 'v>(&'v mut dyn FnMut(Json<'a>));

impl<'a> Visitor<'a> for Items<'a, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(Json(item));
        }
        Ok(())
    }
}

/// An object's members, in order.
#[derive(Default)]
pub(crate) struct Object<'a>(pub SmallVec<[(Cow<'a, str>, Json<'a>); 4]>);

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut object = Self::default();
        let mut parser = serde_json::Deserializer::from_str(text);
        parser.deserialize_map(&mut object)?;
        parser.end().map(|()| object)
    }

    /// As in most JSON readers, the last of repeated keys counts.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().rposition(|(name, _)| name == key)
    }

    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        self.position(key).map(|position| self.0[position].1)
    }

    pub fn has(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The first of these members that is a string.
    pub fn text(&self, keys: &[&str]) -> Option<Cow<'a, str>> {
        keys.iter().find_map(|key| self.get(key)?.text())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| &**key)
    }
}

impl<'a> Visitor<'a> for &mut Object<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some((Text(key), value)) = members.next_entry()? {
            self.0.push((key, Json(value)));
        }
        Ok(())
    }
}

/// The parser's complaint, and how many lines into the record it arose.
pub(crate) fn describe_error(record: &str, error: &serde_json::Error) -> (String, u64) {
    let text = error.to_string();
    let line = record.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let at_fault = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let cause = match record.trim_start().as_bytes() {
        [b'`', b'`', ..] => "a Markdown fence",
        [b'/', b'/' | b'*', ..] | [b'#', ..] => "a comment",
        _ if at_fault.starts_with("NaN") || at_fault.starts_with("Infinity") => {
            "NaN or Infinity; write null"
        }
        _ => text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause),
    };
    let lines = if error.is_eof() { 0 } else { error.line().saturating_sub(1) };
    (format!("not valid JSON: {cause}"), lines as u64)
}
