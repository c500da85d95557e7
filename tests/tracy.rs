//! Connects to the command as Tracy's viewer would. This binary does not link the library, which
//! would start a Tracy client of its own.

#[path = "suite/support/profiled.rs"]
mod profiled;

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// That of Tracy 0.15.0, which profiles/README.md names.
const PROTOCOL: u32 = 83;
const WELCOME: u8 = 1;
const WELCOME_BYTES: usize = 1170;
const ON_DEMAND_BYTES: usize = 16;
const BLOCK_BYTES: usize = 256 << 10;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

fn read<const N: usize>(stream: &mut TcpStream) -> std::io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

/// The addresses that listen on a port, as the kernel spells them.
fn listeners(port: u16) -> Vec<String> {
    let tables = ["tcp", "tcp6"].map(|it| std::fs::read_to_string(format!("/proc/net/{it}")));
    let tables = String::from_iter(tables.into_iter().flatten());
    let address = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, "0A", ..] => local.strip_suffix(&format!(":{port:04X}")).map(String::from),
        _ => None,
    };
    tables.lines().filter_map(address).collect()
}

#[test]
fn tracy_is_welcomed_on_loopback_alone_and_gets_every_zone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), profiled::SCENE).unwrap();
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    // It waits for its path, so nothing is drawn before the connection is there.
    let command = Command::new(env!("CARGO_BIN_EXE_hairpin"))
        .args("bench scene.toml --size 320x200 --path /dev/stdin".split(' '))
        .current_dir(&folder)
        .env("TRACY_PORT", port.to_string())
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
        .stdin(Stdio::piped())
        .stdout(std::fs::File::create(folder.path().join("out")).unwrap())
        .spawn();
    let mut command = Running(command.unwrap());

    let mut polls = (0..600).map(|_| std::thread::sleep(Duration::from_millis(100)));
    assert!(polls.any(|()| !listeners(port).is_empty()));
    let address = match &listeners(port)[..] {
        [only] if only == "0100007F" => SocketAddr::from((Ipv4Addr::LOCALHOST, port)),
        [only] if only == "00000000000000000000000001000000" => (Ipv6Addr::LOCALHOST, port).into(),
        others => panic!("it listens on {others:?}"),
    };
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat()).unwrap();
    assert_eq!(read(&mut stream).unwrap(), [WELCOME]);
    let welcome = read::<{ WELCOME_BYTES + ON_DEMAND_BYTES }>(&mut stream).unwrap();
    assert_eq!(welcome[48..56], u64::from(command.0.id()).to_le_bytes());
    assert_eq!(welcome[64] & 1, 1, "it is not on demand");

    command.0.stdin.take().unwrap().write_all(b"[{}, {}]").unwrap();
    // A zone's name follows its source file's, each after a NUL.
    let zones = profiled::SPANS.map(|name| format!(".rs\0{name}"));
    let mut missing = Vec::from(zones);
    missing.extend(["stopwatch.rs\0drape pass".into(), "stopwatch.rs\0map pass".into()]);
    let mut plain = Vec::new();
    while !missing.is_empty() {
        let length = read(&mut stream).unwrap_or_else(|error| panic!("{error}: no {missing:?}"));
        let (mut packed, mut block) =
            (vec![0; u32::from_le_bytes(length) as usize], vec![0; BLOCK_BYTES]);
        stream.read_exact(&mut packed).unwrap();
        let length =
            lz4_flex::block::decompress_into_with_dict(&packed, &mut block, &plain).unwrap();
        plain.extend(&block[..length]);
        let text = String::from_utf8_lossy(&block[..length]);
        missing.retain(|zone| !text.contains(zone));
    }
    drop(stream);
    assert!(command.0.wait().unwrap().success());
    let output = std::fs::read_to_string(folder.path().join("out")).unwrap();
    assert!(!output.contains("Validation"), "{output}");
}
