//! Compiles `shaders/` to SPIR-V, and writes the Rust twins of the structs and the `u32`
//! constants that the shaders read, so that the two cannot drift apart.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use naga::back::spv;
use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ArraySize, Expression, Literal, Module, ScalarKind, TypeInner};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    // Tests on real data show as ignored unless this variable says where the data is.
    println!("cargo::rustc-check-cfg=cfg(test_data)");
    println!("cargo::rerun-if-env-changed=HAIRPIN_TEST_DATA");
    if env::var_os("HAIRPIN_TEST_DATA").is_some() {
        println!("cargo::rustc-cfg=test_data");
    }
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux" || os == "nto") {
        // Before 1.0, each minor version may change the ABI.
        let abi = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libhairpin.so.{abi}");
    }
    println!("cargo::rerun-if-changed=shaders");
    if let Err(error) = compile_shaders() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn compile_shaders() -> Result<()> {
    // Sorted by name, so that the output is the same everywhere.
    let mut items = BTreeMap::new();
    for entry in fs::read_dir("shaders")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            compile(&path, &mut items)?;
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?).join("shaders.rs");
    Ok(fs::write(out, items.into_values().collect::<String>())?)
}

fn compile(path: &Path, items: &mut BTreeMap<String, String>) -> Result<()> {
    let (text, prelude) = with_parts(path)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if text.len() > prelude.len() {
        let name = format!("{}_PRELUDE", stem.to_uppercase());
        items.insert(name.clone(), format!("pub const {name}: &str = {prelude:?};\n"));
    }
    let shown = path.to_string_lossy();
    let module = naga::front::wgsl::parse_str(&text)
        .map_err(|error| error.emit_to_string_with_path(&text, &shown))?;
    let validate = |module: &Module| {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES);
        validator.validate(module).map_err(|error| error.emit_to_string_with_path(&text, &shown))
    };
    validate(&module)?;

    // The default flags would flip y and clamp depth, and the checks are for untrusted shaders.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        emit_int_div_checks: false,
        use_storage_input_output_16: false,
        ..spv::Options::default()
    };
    for entry in &module.entry_points {
        // A driver would spend time on the functions that only other entry points call.
        let mut only = Module { entry_points: vec![entry.clone()], ..module.clone() };
        compact(&mut only, KeepUnused::No);
        let words = with_switches(spv::write_vec(&only, &validate(&only)?, &options, None)?);
        let name = format!("{stem}_{}", entry.name.trim_start_matches("hairpin_")).to_uppercase();
        let shader = format!("Entry::built_in(c\"{}\", &{words:?})", entry.name);
        items.insert(name.clone(), format!("pub const {name}: Entry = {shader};\n"));
    }
    for (_, constant) in module.constants.iter() {
        if let (Some(name), Expression::Literal(Literal::U32(value))) =
            (&constant.name, &module.global_expressions[constant.init])
        {
            items.insert(name.clone(), format!("pub const {name}: u32 = {value};\n"));
        }
    }
    for (_, global) in module.global_variables.iter() {
        if matches!(global.space, AddressSpace::Immediate | AddressSpace::Uniform) {
            let (name, code) = rust_struct(&module, &module.types[global.ty])?;
            items.insert(name, code);
        }
    }
    Ok(())
}

/// Turns the first value of `switches` in `parts/switches.wgsl` into specialisation constant 0.
fn with_switches(mut words: Vec<u32>) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    const MARK: u32 = 0x5a00_0000;
    // An instruction's first word holds its length and its number.
    const CONSTANT: u32 = 4 << 16 | 43;
    const SPEC_CONSTANT: u32 = 4 << 16 | 50;
    const DECORATE: u32 = 4 << 16 | 71;
    const SPEC_ID: u32 = 1;
    let next = |&at: &usize| Some(at + (words[at] >> 16) as usize).filter(|&at| at < words.len());
    let starts = || std::iter::successors(Some(HEADER_WORDS), next);
    let constant = starts().find(|&at| words[at] == CONSTANT && words[at + 3] == MARK);
    if let Some((constant, decorations)) = constant.zip(starts().find(|&at| words[at] == DECORATE))
    {
        words[constant] = SPEC_CONSTANT;
        words.splice(decorations..decorations, [DECORATE, words[constant + 2], SPEC_ID, 0]);
    }
    words
}

/// A shader with the parts that it names in `// uses:` lines; and the same without the built-in
/// material, for users' shaders to be joined with. WGSL has no includes, but its order is free, so
/// the parts go last and the line numbers in errors stay true.
fn with_parts(path: &Path) -> Result<(String, String)> {
    let (mut texts, mut names) = (vec![fs::read_to_string(path)?], vec![String::new()]);
    let mut scanned = 0;
    while let Some(text) = texts.get(scanned).cloned() {
        for name in text.lines().filter_map(|line| line.strip_prefix("// uses: ")) {
            if !names.iter().any(|known| known == name) {
                texts.push(fs::read_to_string(format!("shaders/parts/{name}.wgsl"))?);
                names.push(name.into());
            }
        }
        scanned += 1;
    }
    let prelude =
        texts.iter().zip(&names).filter(|(_, name)| *name != "material").map(|(text, _)| &**text);
    Ok((texts.concat(), prelude.collect()))
}

/// A struct with the same members, and a compile-time check that each has the same offset.
fn rust_struct(module: &Module, ty: &naga::Type) -> Result<(String, String)> {
    let (Some(name), TypeInner::Struct { members, .. }) = (&ty.name, &ty.inner) else {
        return Err("uniforms and push constants must be structs".into());
    };
    let (mut fields, mut checks) = (String::new(), String::new());
    for member in members {
        let (field, offset) = (member.name.as_deref().unwrap_or_default(), member.offset);
        writeln!(
            fields,
            "    pub {field}: {},",
            rust_type(module, &module.types[member.ty].inner)?
        )?;
        writeln!(
            checks,
            "const _: () = assert!(std::mem::offset_of!({name}, {field}) == {offset});"
        )?;
    }
    let derives =
        "#[repr(C)]\n#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]";
    Ok((name.clone(), format!("{derives}\npub struct {name} {{\n{fields}}}\n{checks}")))
}

fn rust_type(module: &Module, ty: &TypeInner) -> Result<String> {
    let scalar = |kind| match kind {
        ScalarKind::Uint => "u32",
        ScalarKind::Sint => "i32",
        _ => "f32",
    };
    Ok(match *ty {
        TypeInner::Scalar(value) => scalar(value.kind).into(),
        TypeInner::Vector { size, scalar: value } => {
            format!("[{}; {}]", scalar(value.kind), size as u8)
        }
        TypeInner::Matrix { columns, rows, .. } => {
            format!("[[f32; {}]; {}]", (rows as u8).next_power_of_two(), columns as u8)
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            format!("[{}; {count}]", rust_type(module, &module.types[base].inner)?)
        }
        _ => return Err(format!("no Rust twin for {ty:?}").into()),
    })
}
