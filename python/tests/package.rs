//! Runs the package's own tests, on the extension and the command that Cargo has just built.
//!
//! They need only Python's standard library, and skip the conversions whose packages are missing.
//! `PYTHON` names the interpreter, if it is not `python3`.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

#[test]
fn the_python_package_passes_its_tests() -> io::Result<()> {
    let (source, site) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
    let (this, package) = (env::current_exe()?, site.path().join("random_worlds"));
    let (libraries, programs) = (this.with_file_name(""), this.with_file_name(".."));
    fs::create_dir(&package)?;
    for file in fs::read_dir(source.join("random_worlds"))? {
        let file = file?;
        if file.path().extension().is_some_and(|it| it == "py" || it == "pyi") {
            fs::copy(file.path(), package.join(file.file_name()))?;
        }
    }
    let extension = libraries.join(format!("{DLL_PREFIX}_native{DLL_SUFFIX}"));
    fs::copy(extension, package.join("_native.abi3.so"))?;

    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([programs].into_iter().chain(env::split_paths(&path)));
    let tests = Command::new(env::var_os("PYTHON").unwrap_or("python3".into()))
        .args(["-B", "-m", "unittest"])
        .current_dir(source.join("tests"))
        .env("PYTHONPATH", site.path())
        .env("PATH", path.map_err(io::Error::other)?)
        .output()
        .expect("these tests need Python 3.11 or later");
    let output = [tests.stdout, tests.stderr].concat();
    assert!(tests.status.success(), "{}", String::from_utf8_lossy(&output));
    Ok(())
}
