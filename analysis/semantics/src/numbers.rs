//! Arithmetic over fluents, in exact fractions. `F` stands for a fluent: a function with its arguments.

use std::fmt::{self, Display, Formatter};

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::Atom;

pub type Number = BigRational;
/// `None` is undefined: a fluent that has not been given a value, or a division by zero.
pub type Value = Option<Number>;

/// A decimal number, without the rounding of a float.
pub(crate) fn parse(text: &str) -> Option<Number> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent =
        i32::from(exponent.parse::<i8>().ok()?) - i32::from(i8::try_from(fraction.len()).ok()?);
    let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
    Some(Number::from(digits) * Number::from(BigInt::from(10)).pow(exponent))
}

/// As a decimal where a short one is exact, and else as a division.
pub fn written(number: &Number) -> String {
    let decimal =
        number.to_f64().map(|it| it.to_string()).filter(|it| parse(it).as_ref() == Some(number));
    match decimal {
        _ if number.is_integer() => number.to_string(),
        Some(decimal) => decimal,
        None => format!("(/ {} {})", number.numer(), number.denom()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    pub(crate) const ALL: [Self; 4] = [Self::Add, Self::Subtract, Self::Multiply, Self::Divide];

    /// In an expression, and as an effect.
    pub(crate) fn names(self) -> [&'static str; 2] {
        match self {
            Self::Add => ["+", "increase"],
            Self::Subtract => ["-", "decrease"],
            Self::Multiply => ["*", "scale-up"],
            Self::Divide => ["/", "scale-down"],
        }
    }

    fn apply(self, left: Number, right: Number) -> Value {
        match self {
            Self::Add => Some(left + right),
            Self::Subtract => Some(left - right),
            Self::Multiply => Some(left * right),
            Self::Divide => (!right.is_zero()).then(|| left / right),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression<F = Atom> {
    Number(Number),
    Fluent(F),
    Operation(Operator, Box<[Self; 2]>),
}

impl<F> Expression<F> {
    pub fn map<G>(&self, replace: &mut impl FnMut(&F) -> G) -> Expression<G> {
        match self {
            Self::Number(number) => Expression::Number(number.clone()),
            Self::Fluent(fluent) => Expression::Fluent(replace(fluent)),
            Self::Operation(operator, operands) => Expression::Operation(
                *operator,
                Box::new(operands.each_ref().map(|it| it.map(replace))),
            ),
        }
    }

    pub fn fluents(&self) -> Vec<&F> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Fluent(fluent) => vec![fluent],
            Self::Operation(_, operands) => operands.iter().flat_map(Self::fluents).collect(),
        }
    }

    pub fn evaluate(&self, value_of: &impl Fn(&F) -> Value) -> Value {
        match self {
            Self::Number(number) => Some(number.clone()),
            Self::Fluent(fluent) => value_of(fluent),
            Self::Operation(operator, operands) => {
                operator.apply(operands[0].evaluate(value_of)?, operands[1].evaluate(value_of)?)
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Comparison<F = Atom> {
    /// One of `=`, `<`, `>`, `<=` and `>=`.
    pub symbol: &'static str,
    pub sides: [Expression<F>; 2],
}

impl<F> Comparison<F> {
    pub fn map<G>(&self, replace: &mut impl FnMut(&F) -> G) -> Comparison<G> {
        Comparison { symbol: self.symbol, sides: self.sides.each_ref().map(|it| it.map(replace)) }
    }

    pub fn fluents(&self) -> impl Iterator<Item = &F> {
        self.sides.iter().flat_map(Expression::fluents)
    }

    /// It never does where a side is undefined.
    pub fn holds(&self, value_of: &impl Fn(&F) -> Value) -> bool {
        let sides = self.sides[0].evaluate(value_of).zip(self.sides[1].evaluate(value_of));
        sides.is_some_and(|(left, right)| {
            let difference = left - right;
            self.symbol.contains(if difference.is_zero() {
                '='
            } else if difference.is_negative() {
                '<'
            } else {
                '>'
            })
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment<F = Atom> {
    /// What it does to the old value, unless it replaces it.
    pub operator: Option<Operator>,
    pub target: F,
    pub operand: Expression<F>,
}

impl<F> Assignment<F> {
    pub fn map<G>(&self, replace: &mut impl FnMut(&F) -> G) -> Assignment<G> {
        Assignment {
            operator: self.operator,
            target: replace(&self.target),
            operand: self.operand.map(replace),
        }
    }

    /// `so_far` has the action's earlier changes to the target, so that two increases add up.
    pub fn apply(&self, so_far: Value, before: &impl Fn(&F) -> Value) -> Value {
        let operand = self.operand.evaluate(before)?;
        match self.operator {
            Some(operator) => operator.apply(so_far?, operand),
            None => Some(operand),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => f.write_str(&written(number)),
            Self::Fluent(fluent) => fluent.fmt(f),
            Self::Operation(operator, operands) => {
                write!(f, "({} {} {})", operator.names()[0], operands[0], operands[1])
            }
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({} {} {})", self.symbol, self.sides[0], self.sides[1])
    }
}

impl Display for Assignment {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "({} {} {})",
            self.operator.map_or("assign", |it| it.names()[1]),
            self.target,
            self.operand
        )
    }
}
