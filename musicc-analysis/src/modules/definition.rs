//! The grammar of KEGG's module definitions.
//!
//! A space joins steps, `+` joins the parts of a complex, `-` precedes an optional part, a comma
//! separates alternatives, and `--` is a step without a known gene. Outside brackets, spaces divide
//! first, into what KEGG calls blocks: `A,B C` is `(A,B) C`. Within them commas do: `(A,B C)` is
//! `(A,(B C))`, as in M00051, where one fused enzyme stands for two steps. Every line of a
//! definition is required.

use musicc_core::Ko;

/// How deep brackets, and modules within modules, may go. KEGG's own stay under 10.
pub(crate) const MAX_DEPTH: usize = 32;

/// What a module requires. Optional parts and steps without a gene are left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Part {
    Gene(Ko),
    /// The module at this place in the list.
    Module(usize),
    /// Steps, or the parts of a complex.
    All(Vec<Part>),
    /// Alternatives.
    Any(Vec<Part>),
    /// Alternatives that all need these KOs.
    Sharing(Box<Part>, Vec<Ko>),
}

impl Part {
    /// Adds the modules that this part names to `modules`.
    pub fn modules(&self, modules: &mut Vec<usize>) {
        match self {
            Self::Gene(_) => {}
            Self::Sharing(part, _) => part.modules(modules),
            Self::Module(place) => modules.push(*place),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|p| p.modules(modules)),
        }
    }
}

/// What is wrong with a definition, and at which of its bytes.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Fault {
    pub at: usize,
    pub cause: String,
}

/// `None` for what requires no gene.
type Parsed = Result<Option<Part>, Fault>;

/// Parses a definition, in which `module` gives the place of a module's id.
pub(super) fn parse(text: &str, module: &dyn Fn(&str) -> Option<usize>) -> Parsed {
    let mut parser = Parser { text, at: 0, depth: 0, module };
    parser.skip_space();
    let lines = parser.list(Part::All, Parser::starts_step, Parser::line)?;
    match parser.rest().chars().next() {
        None => Ok(lines),
        Some(')') => parser.fault("this bracket was not opened"),
        Some(other) => parser.fault(format!("{other:?} has no meaning here")),
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    module: &'a dyn Fn(&str) -> Option<usize>,
}

impl Parser<'_> {
    fn line(&mut self) -> Parsed {
        let goes_on = |parser: &mut Self| {
            let mut space = parser.rest().chars().take_while(|c| c.is_whitespace());
            space.all(|c| c != '\n') && parser.starts_step()
        };
        self.list(Part::All, goes_on, |p| p.list(Part::Any, |p| p.take(','), Self::complex))
    }

    fn complex(&mut self) -> Parsed {
        self.list(Part::All, |parser| parser.take('+'), Self::unit)
    }

    /// A part, followed by the optional parts that are attached to it.
    fn unit(&mut self) -> Parsed {
        if self.rest().starts_with("--") {
            self.at += 2;
            return Ok(None);
        }
        let required = if self.rest().starts_with('-') { None } else { self.atom()? };
        while self.rest().starts_with('-') {
            self.take('-');
            self.atom()?;
        }
        Ok(required)
    }

    fn atom(&mut self) -> Parsed {
        if self.rest().starts_with('(') {
            return self.brackets();
        }
        let word = self.rest().split(|c| !is_in_word(c)).next().unwrap_or_default();
        let part = match (Ko::parse(word), (self.module)(word), self.rest().chars().next()) {
            (Some(ko), ..) => Part::Gene(ko),
            (_, Some(place), _) => Part::Module(place),
            (.., None) => return self.fault("it ends where a KO should follow"),
            (.., Some(next)) if word.is_empty() => {
                return self.fault(format!("{next:?} stands where a KO should"));
            }
            _ => {
                return self.fault(format!(
                    "{word:.40} is neither a KO such as K00001 nor a module that is defined"
                ));
            }
        };
        self.at += word.len();
        Ok(Some(part))
    }

    fn brackets(&mut self) -> Parsed {
        if self.depth == MAX_DEPTH {
            return self.fault(format!("brackets go deeper than the limit of {MAX_DEPTH}"));
        }
        let opening = self.at;
        self.take('(');
        self.depth += 1;
        let steps = |parser: &mut Self| parser.list(Part::All, Self::starts_step, Self::complex);
        let inner = self.list(Part::Any, |parser| parser.take(','), steps)?;
        self.depth -= 1;
        match self.rest().chars().next() {
            Some(')') => self.at += 1,
            Some(other) => return self.fault(format!("{other:?} has no meaning here")),
            None => return Err(Fault { at: opening, cause: "this bracket is not closed".into() }),
        }
        Ok(inner)
    }

    /// One `item`, and more for as long as it `goes_on`.
    fn list(
        &mut self,
        join: fn(Vec<Part>) -> Part,
        goes_on: impl Fn(&mut Self) -> bool,
        item: impl Fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut parts = Vec::from_iter(item(self)?);
        while goes_on(self) {
            parts.extend(item(self)?);
        }
        Ok(if parts.len() > 1 { Some(join(parts)) } else { parts.pop() })
    }

    /// Passes any space, and tells whether another step follows.
    fn starts_step(&mut self) -> bool {
        self.skip_space();
        self.rest().starts_with(|c| matches!(c, '(' | '-') || is_in_word(c))
    }

    /// Passes `sign` and the space around it, if it comes next.
    fn take(&mut self, sign: char) -> bool {
        let Some(after) = self.rest().trim_start().strip_prefix(sign) else { return false };
        self.at = self.text.len() - after.trim_start().len();
        true
    }

    fn skip_space(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    fn fault(&self, cause: impl Into<String>) -> Parsed {
        Err(Fault { at: self.at, cause: cause.into() })
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | ':' | '.')
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;

    use super::*;

    /// Parses a text in which each digit stands for the KO of that number.
    fn parsed(short: &str) -> Parsed {
        let spell = |c: char| if c.is_ascii_digit() { format!("K0000{c}") } else { c.into() };
        parse(&short.chars().map(spell).join(""), &|id| (id == "M").then_some(0))
    }

    fn logic(part: &Part) -> String {
        match part {
            Part::Gene(ko) => ko.number().to_string(),
            Part::Module(_) => "M".into(),
            Part::Sharing(part, _) => logic(part),
            Part::All(parts) => format!("({})", parts.iter().map(logic).join("&")),
            Part::Any(parts) => format!("({})", parts.iter().map(logic).join("|")),
        }
    }

    #[test]
    fn signs_bind_as_in_kegg() {
        for (text, expected) in [
            ("1+2+3-4,5+6", "((1&2&3)|(5&6))"),
            ("1,2 3", "((1|2)&3)"),
            ("(1,2 3)", "(1|(2&3))"),
            ("1+2-3+4-(5,6)", "(1&2&4)"),
            ("-- 1 -2 (3 --) (4,--) --", "(1&3&4)"),
            ("1 2\n3,4\nM", "((1&2)&(3|4)&M)"),
            (" ( 1 ,\n 2 + 3 )(4) ", "((1|(2&3))&4)"),
        ] {
            assert_eq!(logic(&parsed(text).unwrap().unwrap()), expected, "{text}");
        }
        assert_eq!(parsed("-- -1"), Ok(None));
    }

    #[test]
    fn faults_have_a_place() {
        for (text, at, cause) in [
            ("1 (2,3", 7, "not closed"),
            ("1)", 6, "not opened"),
            ("1,,2", 7, "',' stands"),
            ("1+", 7, "ends"),
            ("()", 1, "')' stands"),
            ("1 nifH", 7, "nifH is neither"),
            ("(1|2)", 7, "'|' has no"),
            (&"(".repeat(100_000), MAX_DEPTH, "deeper"),
        ] {
            let fault = parsed(text).unwrap_err();
            assert!(fault.at == at && fault.cause.contains(cause), "{fault:?}");
        }
    }

    proptest! {
        #[test]
        fn any_text_is_parsed_or_refused_within_it(text in "(K00001|[-+,() \né])*") {
            if let Err(fault) = parse(&text, &|_| None) {
                prop_assert!(text.is_char_boundary(fault.at));
            }
        }
    }
}
