//! The operators of the Itanium mangling's expressions.

pub enum Operand {
    Value,
    Type,
    Operator,
    /// Up to an `E`.
    Values,
    ValueOrValues,
    Arguments,
    Requirements,
    /// Up to a `_`.
    Types,
    Placement,
    Initializer,
}

/// What follows an operator's two letters.
pub fn operands(code: &str) -> Option<&'static [Operand]> {
    use Operand::{
        Arguments, Initializer, Operator, Placement, Requirements, Type, Types, Value, ValueOrValues, Values,
    };
    Some(match code {
        "tr" => &[],
        "ps" | "ng" | "ad" | "de" | "co" | "nt" | "pp" | "mm" | "sz" | "az" | "nx" | "te" | "tw" | "sZ" | "dl"
        | "da" | "gs" | "aw" => &[Value],
        "pl" | "mi" | "ml" | "dv" | "rm" | "an" | "or" | "eo" | "aS" | "pL" | "mI" | "mL" | "dV" | "rM" | "aN"
        | "oR" | "eO" | "ls" | "rs" | "lS" | "rS" | "eq" | "ne" | "lt" | "gt" | "le" | "ge" | "ss" | "aa" | "oo"
        | "cm" | "pm" | "ix" | "dt" | "pt" | "ds" | "di" | "dx" => &[Value, Value],
        "qu" | "dX" => &[Value, Value, Value],
        "st" | "at" | "ti" => &[Type],
        "dc" | "sc" | "cc" | "rc" => &[Type, Value],
        "cv" => &[Type, ValueOrValues],
        "cl" | "cp" | "il" => &[Values],
        "tl" => &[Type, Values],
        "sP" => &[Arguments],
        "fl" | "fr" => &[Operator, Value],
        "fL" | "fR" => &[Operator, Value, Value],
        "nw" | "na" => &[Placement, Type, Initializer],
        "rq" => &[Requirements],
        "rQ" => &[Types, Requirements],
        _ => return None,
    })
}
