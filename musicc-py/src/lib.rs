//! The module `musicc._native`: commands that run in the interpreter's process, and tables as bytes.

mod job;

use musicc_core::Table;
use ndarray::ArrayView2;
use pyo3::{prelude::*, types::PyByteArray};

type Bytes<'py> = Bound<'py, PyByteArray>;
/// A table's features, its samples, and its values by rows.
type Parts<'py> = (Vec<String>, Vec<String>, Bytes<'py>);

fn parts<'py>(py: Python<'py>, table: &Table) -> Parts<'py> {
    (table.features().to_vec(), table.samples().to_vec(), bytes(py, table.values()))
}

fn bytes<'py>(py: Python<'py>, values: ArrayView2<'_, f64>) -> Bytes<'py> {
    let values = values.as_standard_layout();
    let values = values.as_slice().expect("it is in the standard layout");
    PyByteArray::new(py, bytemuck::cast_slice(values))
}

#[pymodule]
mod _native {
    use std::{ffi::OsString, fs::File, io::Write, path::PathBuf};

    use musicc_cli::hosted;
    use musicc_core::{
        Error, Table, Unit,
        table::{self, Loaded},
    };
    use ndarray::Array2;
    use pyo3::prelude::*;

    use crate::{Bytes, Parts, bytes, job, parts};

    #[pyfunction]
    fn version() -> &'static str {
        env!("CARGO_PKG_VERSION")
    }

    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| musicc_cli::run(arguments))
    }

    #[pyfunction]
    fn run(arguments: Vec<OsString>, listener: &Bound<'_, PyAny>) -> PyResult<()> {
        job::run(listener, |host| hosted::run(arguments, host))
    }

    /// The name of a table's features, the table, and its genes' lengths.
    #[pyfunction]
    fn read<'py>(
        arguments: Vec<OsString>,
        listener: &Bound<'py, PyAny>,
    ) -> PyResult<(String, Parts<'py>, Option<Bytes<'py>>)> {
        let Loaded { table, corner, lengths, .. } =
            job::run(listener, |host| hosted::read(arguments, host))?;
        let py = listener.py();
        Ok((corner, parts(py, &table), lengths.map(|all| bytes(py, all.view()))))
    }

    #[pyfunction]
    fn unguarded(cell: &str) -> &str {
        table::unguarded(cell)
    }

    #[pyfunction]
    fn write(
        path: PathBuf,
        names: (String, Vec<String>, Vec<String>),
        values: &[u8],
        listener: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (corner, features, samples) = names;
        let values = values.as_chunks().0.iter().map(|&value| f64::from_ne_bytes(value)).collect();
        let write = move || {
            let values = Array2::from_shape_vec((features.len(), samples.len()), values)?;
            let table = Table::new(features, samples, values, Unit::Unitless)?;
            // It is thrown away at once, so nothing waits for the disk.
            let written = File::create(&path)
                .map(std::io::BufWriter::new)
                .and_then(|mut out| table.write_tsv(&mut out, &corner).and_then(|()| out.flush()));
            Ok(written.map_err(|e| Error::io(&path, "write", e))?)
        };
        job::run(listener, |host| hosted::within(host, None, write))
    }
}
