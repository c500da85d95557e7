//! The connections and the disk cache.

use super::arguments::{Text, array, initialize, seconds, versioned};
use super::status::{call, create, destroy, hairpin_status};
use super::values::hairpin_bytes;
use crate::{Network, NetworkSettings};

/// Connections and a disk cache, which scenes and engines can share. Any thread may use it.
pub struct hairpin_network(Network);

/// An HTTP header, such as one with an API key.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct hairpin_header<'a> {
    pub name: Text<'a>,
    pub value: Text<'a>,
}

/// A header for all requests to one server.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hairpin_server_header<'a> {
    /// Such as `https://maps.example.com`.
    pub server: Text<'a>,
    /// What is sent to it.
    pub header: hairpin_header<'a>,
}

/// How the network may be used. Start from `hairpin_network_settings_init`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hairpin_network_settings<'a> {
    /// The size of this struct.
    pub struct_size: usize,
    /// The disk cache's folder. If null, what `HAIRPIN_CACHE_DIR` names, or the user's cache folder.
    pub cache_dir: Text<'a>,
    /// The most that the disk cache holds. With 0 there is none.
    pub cache_bytes: u64,
    /// How many requests may be open to one server, or to one tile provider.
    pub connections: u32,
    /// How long a reply may take to start, and then to bring each further 8 kB.
    pub timeout_s: f64,
    /// How long a call that blocks goes on trying while nothing arrives.
    pub patience_s: f64,
    /// Headers for servers, which also reach styles, sprites and fonts.
    pub headers: *const hairpin_server_header<'a>,
    /// How many there are.
    pub header_count: usize,
    /// Root certificates in DER form, to trust beside the system's.
    pub root_certificates: *const hairpin_bytes,
    /// How many there are.
    pub root_certificate_count: usize,
}

/// The network that a handle names, or else one with the default settings.
pub(super) fn or_default(network: Option<&hairpin_network>) -> Network {
    network.map_or_else(Network::default, |network| network.0.clone())
}

/// Gives the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_network_settings_init(
    out: *mut hairpin_network_settings<'_>,
    struct_size: usize,
) -> hairpin_status {
    call(|| {
        let defaults = NetworkSettings::default();
        let settings = hairpin_network_settings {
            struct_size,
            cache_dir: Text::default(),
            cache_bytes: defaults.cache_bytes,
            connections: defaults.connections as u32,
            timeout_s: defaults.timeout.as_secs_f64(),
            patience_s: defaults.patience.as_secs_f64(),
            headers: std::ptr::null(),
            header_count: 0,
            root_certificates: std::ptr::null(),
            root_certificate_count: 0,
        };
        // SAFETY: the caller's promise.
        unsafe { initialize(out, struct_size, settings) }
    })
}

/// Makes a network. It touches neither the disk nor a server until something is asked of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hairpin_network_create(
    settings: *const hairpin_network_settings<'_>,
    out: Option<&mut *mut hairpin_network>,
) -> hairpin_status {
    create(out, || {
        // SAFETY: the caller's promise.
        let (given, headers, certificates) = unsafe {
            let it = versioned(settings, "settings")?;
            let roots = array(it.root_certificates, it.root_certificate_count, "root_certificates");
            (it, array(it.headers, it.header_count, "headers")?, roots?)
        };
        let defaults = NetworkSettings::default();
        let cache_dir = given.cache_dir.optional("cache_dir")?.map(Into::into);
        let mut settings = NetworkSettings {
            cache_dir: cache_dir.or(defaults.cache_dir).filter(|_| given.cache_bytes > 0),
            cache_bytes: given.cache_bytes,
            connections: given.connections as usize,
            timeout: seconds(given.timeout_s, "timeout_s")?,
            patience: seconds(given.patience_s, "patience_s")?,
            ..defaults
        };
        for hairpin_server_header { server, header } in headers {
            let (name, value) = (header.name.required("name")?, header.value.required("value")?);
            settings.add_header(server.required("server")?, name, value);
        }
        for certificate in certificates {
            // SAFETY: the caller's promise.
            let der = unsafe { certificate.as_slice("root_certificates") }?;
            settings.root_certificates.push(der.into());
        }
        Ok(hairpin_network(Network::new(settings)))
    })
}

/// Frees the handle. The scenes and engines that were given it keep the network.
#[unsafe(no_mangle)]
pub extern "C" fn hairpin_network_destroy(network: Option<Box<hairpin_network>>) {
    destroy(network);
}
