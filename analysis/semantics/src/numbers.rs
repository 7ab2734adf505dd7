//! Arithmetic over fluents, in exact fractions. `F` stands for a fluent: a function with its arguments.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};

use aem_syntax::keywords::COMPARISONS;
use dashu_int::IBig;
use dashu_ratio::RBig;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Atom;

pub type Number = RBig;
/// `None` is undefined: a fluent that has not been given a value, or a division by zero.
pub type Value = Option<Number>;

/// A decimal number, without the rounding of a float.
pub fn parse(text: &str) -> Option<Number> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent =
        i32::from(exponent.parse::<i8>().ok()?) - i32::from(i8::try_from(fraction.len()).ok()?);
    let digits: IBig = format!("{whole}{fraction}").parse().ok()?;
    let scale = IBig::from(10).pow(exponent.unsigned_abs() as usize);
    Some(if exponent < 0 { Number::from(digits) / scale } else { Number::from(digits * scale) })
}

/// As a decimal where a short one is exact, and else as a division.
pub fn written(number: &Number) -> String {
    let decimal =
        Some(number.to_f64().value().to_string()).filter(|it| parse(it).as_ref() == Some(number));
    match decimal {
        _ if number.is_int() => number.to_string(),
        Some(decimal) => decimal,
        None => format!("(/ {} {})", number.numerator(), number.denominator()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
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

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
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

    /// Puts an expression in place of each fluent, and works out what then has none.
    pub fn substitute<G>(&self, replace: &mut impl FnMut(&F) -> Expression<G>) -> Expression<G> {
        match self {
            Self::Number(number) => Expression::Number(number.clone()),
            Self::Fluent(fluent) => replace(fluent),
            Self::Operation(operator, operands) => {
                let operands = operands.each_ref().map(|it| it.substitute(replace));
                let whole = Expression::Operation(*operator, Box::new(operands));
                whole.evaluate(&|_| None).map_or(whole, Expression::Number)
            }
        }
    }

    /// Its slope and its offset as a function of one fluent, if it is a straight line in that.
    pub fn as_line(&self, fluent: &F, others: &impl Fn(&F) -> Value) -> Option<[Number; 2]>
    where
        F: PartialEq,
    {
        match self {
            Self::Fluent(own) if own == fluent => Some([Number::ONE, Number::ZERO]),
            Self::Number(_) | Self::Fluent(_) => Some([Number::ZERO, self.evaluate(others)?]),
            Self::Operation(operator, operands) => {
                let [a, b] = operands[0].as_line(fluent, others)?;
                let [c, d] = operands[1].as_line(fluent, others)?;
                match operator {
                    Operator::Add => Some([a + c, b + d]),
                    Operator::Subtract => Some([a - c, b - d]),
                    Operator::Multiply if a.is_zero() || c.is_zero() => {
                        Some([a * &d + c * &b, b * d])
                    }
                    Operator::Divide if c.is_zero() && !d.is_zero() => Some([a / &d, b / d]),
                    Operator::Multiply | Operator::Divide => None,
                }
            }
        }
    }

    /// Those that may be zero.
    pub fn divisors(&self) -> Vec<&Self> {
        let Self::Operation(operator, operands) = self else { return Vec::new() };
        let is_safe = matches!(&operands[1], Self::Number(it) if !it.is_zero());
        let own = (*operator == Operator::Divide && !is_safe).then_some(&operands[1]);
        operands.iter().flat_map(Self::divisors).chain(own).collect()
    }

    pub fn may_divide_by_zero(&self) -> bool {
        !self.divisors().is_empty()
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

/// One of `=`, `<`, `>`, `<=` and `>=`.
type Symbol = &'static str;

fn symbol<'de, D: Deserializer<'de>>(from: D) -> Result<Symbol, D::Error> {
    let written = String::deserialize(from)?;
    let known = COMPARISONS.iter().find(|it| **it == written);
    known.copied().ok_or_else(|| D::Error::custom("no such comparison"))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Comparison<F = Atom> {
    #[serde(deserialize_with = "symbol")]
    pub symbol: Symbol,
    pub sides: [Expression<F>; 2],
    /// Whether the author wrote it under a negation. Where a side is undefined, neither a comparison nor
    /// its negation is true, so grounding then takes this one to hold.
    pub is_denied: bool,
}

impl<F> Comparison<F> {
    pub fn new(symbol: &'static str, sides: [Expression<F>; 2]) -> Self {
        Self { symbol, sides, is_denied: false }
    }

    pub fn map<G>(&self, replace: &mut impl FnMut(&F) -> G) -> Comparison<G> {
        let sides = self.sides.each_ref().map(|it| it.map(replace));
        Comparison { symbol: self.symbol, sides, is_denied: self.is_denied }
    }

    pub fn fluents(&self) -> impl Iterator<Item = &F> {
        self.sides.iter().flat_map(Expression::fluents)
    }

    /// It never does where a side is undefined.
    pub fn holds(&self, value_of: &impl Fn(&F) -> Value) -> bool {
        let sides = self.sides[0].evaluate(value_of).zip(self.sides[1].evaluate(value_of));
        sides.is_some_and(|(left, right)| self.accepts(left.cmp(&right)))
    }

    /// Whether it holds where its left side compares so with its right.
    pub fn accepts(&self, order: Ordering) -> bool {
        match order {
            Ordering::Less => self.symbol.starts_with('<'),
            Ordering::Equal => self.symbol.ends_with('='),
            Ordering::Greater => self.symbol.starts_with('>'),
        }
    }

    /// It holds wherever the expression has a value.
    pub fn is_defined(expression: Expression<F>) -> Self
    where
        F: Clone,
    {
        Self::new("=", [expression.clone(), expression])
    }

    pub fn difference(&self) -> Expression<F>
    where
        F: Clone,
    {
        Expression::Operation(Operator::Subtract, Box::new(self.sides.clone()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Assignment<F = Atom> {
    /// What it does to the old value, unless it replaces it.
    pub operator: Option<Operator>,
    pub target: F,
    pub operand: Expression<F>,
}

/// Updates of one kind give the same in any order, so PDDL lets a move make several to one fluent.
#[derive(PartialEq, Eq, Hash)]
pub enum UpdateKind<'a, F> {
    Sum,
    Product,
    Replacement(&'a Expression<F>),
}

impl<F> Assignment<F> {
    pub fn map<G>(&self, replace: &mut impl FnMut(&F) -> G) -> Assignment<G> {
        Assignment {
            operator: self.operator,
            target: replace(&self.target),
            operand: self.operand.map(replace),
        }
    }

    pub fn kind(&self) -> UpdateKind<'_, F> {
        match self.operator {
            Some(Operator::Add | Operator::Subtract) => UpdateKind::Sum,
            Some(Operator::Multiply | Operator::Divide) => UpdateKind::Product,
            None => UpdateKind::Replacement(&self.operand),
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

impl<F: Clone + PartialEq> Assignment<F> {
    /// What the target becomes, if it is `so_far`.
    pub fn result_from(&self, so_far: Expression<F>) -> Expression<F> {
        match self.operator {
            Some(operator) => {
                Expression::Operation(operator, Box::new([so_far, self.operand.clone()]))
            }
            None => self.operand.clone(),
        }
    }

    pub fn result(&self) -> Expression<F> {
        self.result_from(Expression::Fluent(self.target.clone()))
    }

    /// The number that it adds, if that is all that it does.
    pub fn shift(&self) -> Option<Number> {
        let [slope, offset] = self.result().as_line(&self.target, &|_| None)?;
        let reads_itself = self.operator.is_some() && !self.operand.fluents().is_empty();
        (slope.is_one() && !reads_itself).then_some(offset)
    }

    /// The number that it always gives, if there is one.
    pub fn constant(&self) -> Option<Number> {
        self.apply(None, &|_| None)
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
