//! The one way to print rows: as aligned text, CSV or JSON.

use serde_json::Value;

type Rows<'a> = Box<dyn Iterator<Item = Vec<Value>> + 'a>;

/// Named columns. Their rows are made as they are printed, so that a long list is held only once.
pub struct Sheet<'a> {
    names: Vec<String>,
    rows: Box<dyn Fn() -> Rows<'a> + 'a>,
}

fn cell_text(cell: Value, for_none: &str) -> String {
    match cell {
        Value::Null => for_none.into(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Rows of CSV, with no header.
pub fn csv_rows(rows: impl IntoIterator<Item = Vec<Value>>) -> String {
    const IN_MEMORY: &str = "writing to memory cannot fail";
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(|cell| cell_text(cell, ""))).expect(IN_MEMORY);
    }
    String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect("the cells are text")
}

/// A JSON array with one item on each line.
pub fn json_list(items: impl Iterator<Item = Value>) -> String {
    format!("[\n{}\n]\n", crate::text::joined(items, ",\n"))
}

impl<'a> Sheet<'a> {
    pub fn new(
        names: impl IntoIterator<Item = impl ToString>,
        rows: impl Iterator<Item = Vec<Value>> + Clone + 'a,
    ) -> Self {
        let names = names.into_iter().map(|name| name.to_string()).collect();
        Self { names, rows: Box::new(move || Box::new(rows.clone())) }
    }

    /// With more columns, for the same rows.
    pub fn beside(self, right: Self) -> Self {
        let join = |(mut left, right): (Vec<Value>, Vec<Value>)| {
            left.extend(right);
            left
        };
        let names = [self.names, right.names].concat();
        Self { names, rows: Box::new(move || Box::new((self.rows)().zip((right.rows)()).map(join))) }
    }

    fn with_header(&self) -> impl Iterator<Item = Vec<Value>> {
        std::iter::once(self.names.iter().map(|name| name.as_str().into()).collect()).chain((self.rows)())
    }

    /// The header, and then each row, as people read them.
    pub fn texts(&self) -> impl Iterator<Item = Vec<String>> {
        self.with_header().map(|row| row.into_iter().map(|cell| cell_text(cell, "-")).collect())
    }

    /// For each column, whether it has only numbers.
    pub fn numeric_columns(&self) -> Vec<bool> {
        (self.rows)().fold(vec![true; self.names.len()], |mut numeric, row| {
            numeric.iter_mut().zip(row).for_each(|(is_numeric, cell)| *is_numeric &= !cell.is_string());
            numeric
        })
    }

    pub fn text(&self) -> String {
        let mut widths = vec![0; self.names.len()];
        for row in self.texts() {
            widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.chars().count().max(*width));
        }
        let numeric = self.numeric_columns();
        let padded = |(column, cell): (usize, String)| {
            let width = widths[column];
            if numeric[column] { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
        };
        let line = |row: Vec<String>| crate::text::joined(row.into_iter().enumerate().map(padded), "  ");
        self.texts().map(|row| format!("{}\n", line(row).trim_end())).collect()
    }

    pub fn csv(&self) -> String {
        csv_rows(self.with_header())
    }

    pub fn objects(&self) -> impl Iterator<Item = Value> {
        (self.rows)().map(|row| self.names.iter().cloned().zip(row).collect())
    }
}
