//! Cells, in the text that the server itself would give them.

use std::borrow::Cow;

use jiff::SignedDuration;
use jiff::civil::{Date, date};
use lazysql_core::{Column, Value};
use tiberius::time::{DateTime2, Time};
use tiberius::{ColumnData, ColumnType};

/// tiberius reads `money` as a float. Below this, its four decimals can still be told.
const EXACT_MONEY: f64 = (1_u64 << 39) as f64;
const MAX_MONEY: f64 = 922_337_203_685_478.0;

const ROUNDED: &str =
    "a value marked ~ is rounded; CAST it to decimal(19,4), or to float if it is one, for every digit";
const REPLACED: &str = "U+FFFD may stand for half of a surrogate pair; CAST it to varbinary(max) for the stored bytes";

pub(super) fn column(column: &tiberius::Column) -> Column {
    use ColumnType::*;
    let type_name = match column.column_type() {
        Null => "",
        Bit | Bitn => "bit",
        Int1 => "tinyint",
        Int2 => "smallint",
        Int4 | Intn => "int",
        Int8 => "bigint",
        Float4 => "real",
        Float8 | Floatn => "float",
        Money => "money",
        Money4 => "smallmoney",
        Decimaln => "decimal",
        Numericn => "numeric",
        Datetime | Datetimen => "datetime",
        Datetime4 => "smalldatetime",
        Daten => "date",
        Timen => "time",
        Datetime2 => "datetime2",
        DatetimeOffsetn => "datetimeoffset",
        Guid => "uniqueidentifier",
        BigVarBin => "varbinary",
        BigBinary => "binary",
        Image => "image",
        BigVarChar => "varchar",
        BigChar => "char",
        Text => "text",
        NVarchar => "nvarchar",
        NChar => "nchar",
        NText => "ntext",
        Xml => "xml",
        Udt => "udt",
        SSVariant => "sql_variant",
    };
    Column { name: column.name().to_owned(), type_name: type_name.to_owned() }
}

/// A cell, and what to tell the reader if it may not be exact.
pub(super) fn value<'a>(kind: ColumnType, data: &'a ColumnData<'_>) -> (Value<'a>, Option<&'static str>) {
    let is_money = matches!(kind, ColumnType::Money | ColumnType::Money4);
    match data {
        // Inside a sql_variant, money can't be told from a float.
        ColumnData::F64(Some(number))
            if (is_money || kind == ColumnType::SSVariant) && (EXACT_MONEY..=MAX_MONEY).contains(&number.abs()) =>
        {
            (Value::Text(format!("~{number}").into()), Some(ROUNDED))
        }
        ColumnData::F64(Some(number)) if is_money => (Value::Decimal(format!("{number:.4}").into()), None),
        ColumnData::String(Some(text)) => {
            (Value::Text(Cow::Borrowed(text)), (!text.is_ascii() && text.contains('\u{fffd}')).then_some(REPLACED))
        }
        other => (exact(other).unwrap_or(Value::Null), None),
    }
}

fn exact<'a>(data: &'a ColumnData<'_>) -> Option<Value<'a>> {
    let text = |text: String| Value::Text(text.into());
    Some(match data {
        ColumnData::Bit(flag) => Value::Bool((*flag)?),
        ColumnData::U8(number) => Value::Int((*number)?.into()),
        ColumnData::I16(number) => Value::Int((*number)?.into()),
        ColumnData::I32(number) => Value::Int((*number)?.into()),
        ColumnData::I64(number) => Value::Int((*number)?),
        // The shortest decimal that reads back as the same `real`.
        ColumnData::F32(number) => float(number.map(|n| n.to_string().parse().unwrap_or(f64::from(n)))?),
        ColumnData::F64(number) => float((*number)?),
        ColumnData::Numeric(number) => Value::Decimal(number.map(|n| decimal(n.value(), n.scale()))?.into()),
        ColumnData::String(string) => Value::Text(Cow::Borrowed(string.as_ref()?)),
        ColumnData::Xml(xml) => Value::Text(Cow::Borrowed(AsRef::<str>::as_ref(&**xml.as_ref()?))),
        ColumnData::Binary(bytes) => Value::Bytes(Cow::Borrowed(bytes.as_ref()?)),
        ColumnData::Guid(guid) => text(format!("{:X}", (*guid)?)),
        ColumnData::Date(days) => text(day(YEAR_1, (*days)?.days().into())),
        ColumnData::Time(time) => text(time.map(|time| clock(time.increments(), time.scale()))?),
        ColumnData::DateTime2(stamp) => text(shifted((*stamp)?, 0)),
        ColumnData::DateTimeOffset(stamp) => {
            let (stamp, offset) = stamp.map(|stamp| (stamp.datetime2(), stamp.offset()))?;
            let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
            text(format!("{} {sign}{:02}:{:02}", shifted(stamp, offset), minutes / 60, minutes % 60))
        }
        ColumnData::DateTime(stamp) => {
            // It counts in 300ths of a second, which the server shows as .000, .003 and .007.
            let (days, millis) = stamp.map(|s| (s.days(), (u64::from(s.seconds_fragments()) * 10 + 1) / 3))?;
            text(format!("{} {}", day(YEAR_1900, days.into()), clock(millis, 3)))
        }
        ColumnData::SmallDateTime(stamp) => {
            let (days, minutes) = stamp.map(|stamp| (stamp.days(), u64::from(stamp.seconds_fragments())))?;
            text(format!("{} {}", day(YEAR_1900, days.into()), clock(minutes * 60, 0)))
        }
    })
}

fn float(number: f64) -> Value<'static> {
    if number.is_finite() { Value::Float(number) } else { Value::Decimal(number.to_string().into()) }
}

fn decimal(value: i128, scale: u8) -> String {
    let digits = format!("{:0>width$}", value.unsigned_abs(), width = usize::from(scale) + 1);
    let (whole, fraction) = digits.split_at(digits.len() - usize::from(scale));
    [if value < 0 { "-" } else { "" }, whole, if scale > 0 { "." } else { "" }, fraction].concat()
}

const YEAR_1: Date = date(1, 1, 1);
const YEAR_1900: Date = date(1900, 1, 1);

fn day(epoch: Date, days: i64) -> String {
    let day = epoch.checked_add(SignedDuration::from_hours(24 * days));
    day.map_or_else(|_| format!("({epoch} + {days} days)"), |day| day.to_string())
}

fn ticks_per_second(scale: u8) -> u64 {
    10_u64.pow(scale.min(9).into())
}

fn clock(ticks: u64, scale: u8) -> String {
    let (seconds, fraction) = (ticks / ticks_per_second(scale), ticks % ticks_per_second(scale));
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if scale == 0 { whole } else { format!("{whole}.{fraction:0width$}", width = usize::from(scale)) }
}

/// A `datetimeoffset` travels in UTC, and is shown in its own zone.
fn shifted(stamp: DateTime2, minutes: i16) -> String {
    let time: Time = stamp.time();
    let second = i128::from(ticks_per_second(time.scale()));
    let (ticks, ticks_per_day) = (i128::from(time.increments()) + i128::from(minutes) * 60 * second, 86_400 * second);
    let days = i64::from(stamp.date().days()) + ticks.div_euclid(ticks_per_day) as i64;
    format!("{} {}", day(YEAR_1, days), clock(ticks.rem_euclid(ticks_per_day) as u64, time.scale()))
}

#[cfg(test)]
mod tests {
    use tiberius::time::{self, DateTime, DateTimeOffset, SmallDateTime};

    use super::*;

    fn shown(kind: ColumnType, data: ColumnData<'_>) -> String {
        value(kind, &data).0.as_str().unwrap().to_owned()
    }

    #[test]
    fn times_keep_their_scale_and_their_own_zone() {
        let stamp = |days, ticks| DateTime2::new(time::Date::new(days), Time::new(ticks, 7));
        let zoned =
            |days, ticks, offset| ColumnData::DateTimeOffset(Some(DateTimeOffset::new(stamp(days, ticks), offset)));
        for (data, text) in [
            (ColumnData::DateTime2(Some(stamp(3_652_058, 863_999_999_999))), "9999-12-31 23:59:59.9999999"),
            (ColumnData::DateTime2(Some(stamp(0, 1))), "0001-01-01 00:00:00.0000001"),
            (zoned(738_944, 828_000_000_001, 330), "2024-03-01 04:30:00.0000001 +05:30"),
            (zoned(738_945, 0, -30), "2024-02-29 23:30:00.0000000 -00:30"),
            (ColumnData::Time(Some(Time::new(3723, 0))), "01:02:03"),
            (ColumnData::DateTime(Some(DateTime::new(-53_690, 2))), "1753-01-01 00:00:00.007"),
            (ColumnData::DateTime(Some(DateTime::new(0, 25_919_998))), "1900-01-01 23:59:59.993"),
            (ColumnData::SmallDateTime(Some(SmallDateTime::new(65_535, 1439))), "2079-06-06 23:59:00"),
        ] {
            assert_eq!(shown(ColumnType::SSVariant, data), text);
        }
    }

    #[test]
    fn decimals_keep_their_sign_and_scale() {
        assert_eq!([decimal(5, 0), decimal(-5, 3), decimal(1200, 2)], ["5", "-0.005", "12.00"]);
        assert_eq!(decimal(1, 38), format!("0.{}1", "0".repeat(37)));
    }

    #[test]
    fn money_is_exact_or_marked_as_rounded() {
        let money = |units: i64| shown(ColumnType::Money, ColumnData::F64(Some(units as f64 / 1e4)));
        let limit = 10_000 << 39;
        for units in (1..100_000).flat_map(|n| [n, limit - n, n - limit, limit / 100_000 * n + n % 7]) {
            assert_eq!(money(units), decimal(units.into(), 4));
        }
        assert_eq!([money(limit), money(i64::MIN)], ["~549755813888", "~-922337203685477.6"]);
    }
}
