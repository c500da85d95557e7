//! The network as one source uses it.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::ask::Credentials;
use super::{Ask, Network, Reply, Role};
use crate::scene::{Address, Document, Headers, Source};
use crate::source::{Priority, SourceError};

/// The network, and the headers that go to each server.
#[derive(Clone)]
pub(in crate::source) struct Link {
    pub(in crate::source) network: Network,
    credentials: Arc<Credentials>,
}

impl Link {
    /// A source's headers go to the servers that the source itself names. Those that a TileJSON
    /// document or a redirect names are somebody else's choice.
    pub(in crate::source) fn new(
        network: &Network,
        source: Option<&Source>,
    ) -> Result<Self, SourceError> {
        let shared = network.settings().headers.iter().map(|(server, headers)| (server, headers));
        let own = source.into_iter().flat_map(|source| {
            source.addresses().filter(|url| url.is_remote()).map(|url| (url, &source.headers))
        });
        let credentials = shared.chain(own).map(|(server, headers)| {
            let fail = || SourceError::new(server, "a header has a character that HTTP forbids");
            Ok((parse(server)?.origin(), header_map(headers).ok_or_else(fail)?))
        });
        let credentials = Arc::new(credentials.collect::<Result<_, SourceError>>()?);
        Ok(Self { network: network.clone(), credentials })
    }

    /// A request for a whole file.
    pub(in crate::source) fn ask(
        &self,
        address: &Address,
        role: Role,
        priority: &Priority,
    ) -> Result<Ask, SourceError> {
        // Tiles wait for documents, so those go first.
        let priority =
            if role == Role::Document { Priority::new(f32::MIN) } else { priority.clone() };
        let (url, credentials) = (parse(address)?, self.credentials.clone());
        Ok(Ask {
            url,
            credentials,
            role,
            priority,
            range: None,
            version: None,
            must_reload: false,
            expected: Document::Other,
            is_optional: false,
        })
    }

    #[cfg(not(feature = "http"))]
    pub(in crate::source) async fn send(&self, ask: Ask) -> Result<Reply, SourceError> {
        Err(ask.error("this build of Hairpin lacks the `http` feature, so it reads only files"))
    }

    /// One attempt, which callers that want the same thing share.
    #[cfg(feature = "http")]
    pub(in crate::source) async fn send(&self, ask: Ask) -> Result<Reply, SourceError> {
        let (loader, role, version) = (&self.network.0.loader, ask.role, ask.version.clone());
        let key = (ask.key(), ask.must_reload);
        let flight = self.network.clone().run(loader.clone().load(ask));
        let keep = |reply: &Reply| {
            (role == Role::Elevation && reply.is_of(&version) && !reply.is_amiss)
                .then_some(reply.body.len())
        };
        loader.flights.join(key, flight, keep, self.network.kept_bytes()).await
    }

    /// A whole file, or `None` if the server has no such thing.
    pub(in crate::source) async fn get(&self, ask: Ask) -> Result<Option<Bytes>, SourceError> {
        let reply = self.send(ask).await?;
        Ok((!reply.is_absent).then_some(reply.body))
    }
}

fn parse(address: &Address) -> Result<Url, SourceError> {
    if !address.is_remote() {
        return Err(SourceError::new(address, "only files, http:// and https:// can be read"));
    }
    Url::parse(&address.exposed())
        .map_err(|error| SourceError::new(address, format!("not a URL: {error}")))
}

fn header_map(headers: &Headers) -> Option<HeaderMap> {
    let header = |(name, value): (&str, &str)| {
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name).ok()?, value))
    };
    headers.exposed().map(header).collect()
}
