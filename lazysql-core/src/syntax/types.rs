//! Column types, under one name for all their spellings.

use std::fmt;

use super::Read;
use super::cursor::{Cursor, commas};
use crate::text::excerpt;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Type {
    /// In lower case, or empty where the column has none.
    pub name: String,
    /// A length, a precision and a scale, or the values of an enum.
    pub arguments: Vec<String>,
    pub is_unsigned: bool,
    pub is_array: bool,
    /// It was written as `serial` or the like.
    pub is_serial: bool,
}

impl Type {
    pub(super) fn read(cursor: &mut Cursor<'_>) -> Read<Self> {
        cursor.eat("national");
        let written = cursor.try_name().ok_or_else(|| cursor.expected("a type"))?;
        let is_varying = cursor.eat("varying");
        cursor.eat("precision");
        let mut name = match written.key.trim_start_matches("pg_catalog.") {
            "character" | "char" if is_varying => "varchar",
            "bit" if is_varying => "varbit",
            "character" | "bpchar" => "char",
            "integer" | "int4" | "serial" | "serial4" => "int",
            "int8" | "bigserial" | "serial8" => "bigint",
            "int2" | "smallserial" | "serial2" => "smallint",
            "decimal" | "dec" => "numeric",
            "bool" => "boolean",
            "float8" => "double",
            "float4" => "real",
            other => other,
        };
        while name == "interval" && cursor.eat_any(&["year", "month", "day", "hour", "minute", "second", "to"]) {}
        let group = cursor.group().into_iter().flat_map(commas);
        let arguments = group.map(|argument| argument.folded(0).into_owned()).collect();
        if cursor.eat_all(&["with", "time", "zone"]) {
            name = if name == "time" { "timetz" } else { "timestamptz" };
        }
        cursor.eat_all(&["without", "time", "zone"]);
        let is_unsigned = cursor.eat("unsigned");
        let mut is_array = cursor.eat("array");
        while cursor.eat("[") {
            cursor.at += if cursor.tokens.is(cursor.at, "]") { 1 } else { 2 };
            is_array = true;
        }
        let is_serial = written.key != name && written.key.contains("serial");
        Ok(Self { name: name.into(), arguments, is_unsigned, is_array, is_serial })
    }

    pub fn is(&self, names: &[&str]) -> bool {
        names.contains(&&*self.name)
    }

    /// The length or the precision.
    pub fn size(&self) -> Option<u64> {
        self.arguments.first()?.parse().ok()
    }

    pub fn scale(&self) -> u64 {
        self.arguments.get(1).and_then(|scale| scale.parse().ok()).unwrap_or(0)
    }

    /// Whether the two store the same. An integer's display width changes nothing.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_same_integer = self.integer_bytes().is_some() && self.integer_bytes() == other.integer_bytes();
        (self.is_unsigned, self.is_array) == (other.is_unsigned, other.is_array)
            && (is_same_integer || self.name == other.name && self.arguments == other.arguments)
    }

    fn integer_bytes(&self) -> Option<u8> {
        Some(match &*self.name {
            "tinyint" | "boolean" => 1,
            "smallint" => 2,
            "mediumint" => 3,
            "int" => 4,
            "bigint" => 8,
            _ => return None,
        })
    }

    fn capacity(&self) -> Option<u64> {
        Some(match &*self.name {
            "char" | "nchar" | "binary" => self.size().unwrap_or(1),
            "varchar" | "nvarchar" | "varbinary" => self.size().unwrap_or(u64::MAX),
            "tinytext" | "tinyblob" => 255,
            "text" | "blob" => 65_535,
            "mediumtext" | "mediumblob" => 16_777_215,
            "longtext" | "longblob" => u64::MAX,
            _ => return None,
        })
    }

    /// Whether some value of `old` doesn't fit.
    pub fn is_narrower_than(&self, old: &Self) -> bool {
        if let (Some(new_bytes), Some(old_bytes)) = (self.integer_bytes(), old.integer_bytes()) {
            return new_bytes < old_bytes || new_bytes == old_bytes && self.is_unsigned != old.is_unsigned;
        }
        match (&*old.name, &*self.name) {
            ("varchar", "text") => false,
            ("nvarchar" | "nchar", "varchar" | "char") | ("double", "real") => true,
            ("timestamp" | "timestamptz" | "datetime" | "datetime2" | "datetimeoffset", "date" | "time") => true,
            ("double" | "real" | "float" | "numeric", _) if self.integer_bytes().is_some() => {
                old.size().is_none() || old.scale() > 0
            }
            ("numeric", "numeric") => self.size().is_some_and(|size| {
                let digits = |size: u64, scale| size.saturating_sub(scale);
                let is_shorter = |old_size| digits(size, self.scale()) < digits(old_size, old.scale());
                old.size().is_none_or(is_shorter) || self.scale() < old.scale()
            }),
            ("enum", "enum") | ("set", "set") => {
                let kept: std::collections::HashSet<_> = self.arguments.iter().collect();
                old.arguments.iter().any(|value| !kept.contains(value))
            }
            _ => self.capacity().zip(old.capacity()).is_some_and(|(new, old)| new < old),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&excerpt(&self.name, 64))?;
        if !self.arguments.is_empty() {
            let first: Vec<_> = self.arguments.iter().take(64).map(|argument| excerpt(argument, 64)).collect();
            write!(f, "({})", excerpt(&first.join(", "), 64))?;
        }
        write!(f, "{}{}", if self.is_unsigned { " unsigned" } else { "" }, if self.is_array { "[]" } else { "" })
    }
}
