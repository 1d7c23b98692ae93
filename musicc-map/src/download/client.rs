//! How connections are made: TLS, proxies and time limits.

use std::{env, sync::Arc, time::Duration};

use musicc_core::{Error, Result};
use ureq::{
    Agent, Proxy,
    http::Uri,
    tls::{RootCerts, TlsConfig},
};

use super::CONNECTIONS;

/// The longest that the server may be silent, or ask us to wait.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

/// A client for the server at `base`.
pub(super) fn agent(base: &str) -> Result<Agent> {
    let is_web = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
    let uri = base.parse().ok().filter(is_web).ok_or_else(|| {
        Error::invalid(format!("{base:?} is no web address; write it as https://HOST/FOLDER"))
    })?;
    // The system's certificates include those of a proxy that an institute puts in between.
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .https_only(uri.scheme_str() == Some("https"))
        .proxy(proxy(&uri)?)
        .user_agent(concat!("musicc/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_idle_connections_per_host(CONNECTIONS)
        .timeout_connect(Some(PATIENCE))
        .timeout_recv_response(Some(PATIENCE))
        .timeout_per_read(Some(PATIENCE));
    Ok(config.build().new_agent())
}

/// The proxy for the scheme of `uri`, or else for all. By itself, ureq would take that of any scheme,
/// and pass over one that it cannot read.
fn proxy(uri: &Uri) -> Result<Option<Proxy>> {
    let names = [uri.scheme_str().unwrap_or_default(), "all"].map(|own| format!("{own}_proxy"));
    let mut set = (names.iter().flat_map(|name| [name.clone(), name.to_uppercase()]))
        .filter_map(|name| Some((env::var(&name).ok().filter(|value| !value.is_empty())?, name)));
    let is_exempt = Proxy::try_from_env().is_some_and(|any| any.is_no_proxy(uri));
    let read = |(value, name): (String, String)| {
        // The value may hold a password.
        let message = format!("{name} names no proxy; write it as http://HOST:PORT");
        Proxy::new(&value).map_err(|_| Error::invalid(message))
    };
    set.next().filter(|_| !is_exempt).map(read).transpose()
}
