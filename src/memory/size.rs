//! Amounts of memory, as people write them.

use std::fmt;
use std::str::FromStr;

use crate::Error;

const UNITS: [char; 4] = ['K', 'M', 'G', 'T'];

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub usize);

impl FromStr for Size {
    type Err = Error;

    /// Reads `300M`, `1.5 GB` or `2GiB`. Every unit is a power of 1024.
    fn from_str(text: &str) -> Result<Self, Error> {
        let upper = text.trim().to_ascii_uppercase();
        let bare = upper.strip_suffix("IB").or(upper.strip_suffix('B')).unwrap_or(&upper);
        let power = UNITS.iter().position(|&unit| bare.ends_with(unit)).map_or(0, |at| at + 1);
        let number = bare[..bare.len() - power.min(1)].trim().parse::<f64>().ok();
        let bytes = number.map(|number| number * 1024_f64.powi(power as i32));
        bytes.filter(|bytes| (1.0..1e18).contains(bytes)).map(|it| Self(it as usize)).ok_or_else(
            || Error::Argument(format!("expected a size such as 500M or 2G, not {text:?}")),
        )
    }
}

impl fmt::Display for Size {
    /// Rounds up, to the largest unit of which there are at least ten.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (1..=UNITS.len()).rfind(|power| self.0 as u64 >> (10 * power) >= 10) {
            Some(power) => {
                let number = (self.0 as u64).div_ceil(1 << (10 * power));
                write!(formatter, "{number}{}", UNITS[power - 1])
            }
            None => write!(formatter, "{} bytes", self.0),
        }
    }
}
