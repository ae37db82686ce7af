//! What lies between `bench` and a server: redirects, proxies, certificates and compression.

use std::io::{Read, Write};
use std::net::TcpListener;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::endpoints::with_seat;
use crate::support::{Project, Response, Server, assert_mentions};

/// Writes a self-signed certificate for the loopback address to `NAME.pem`, and its key to `NAME.key`.
fn make_certificate(project: &Project, name: &str) {
    let arguments = format!(
        "req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.pem -subj /CN={name} -days 2 \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    );
    let made = project.program("openssl").args(arguments.split(' ')).output().unwrap();
    assert!(made.status.success(), "{made:?}");
}

/// A project whose seat is at `$SECURE`, and which trusts only the certificate `trusted.pem`.
fn trusting_one_certificate(keys: &str) -> Project {
    let project = with_seat(&format!("{{kind: http, url: '${{SECURE}}/seat', {keys}}}"));
    make_certificate(&project, "trusted");
    project.with_variable("SSL_CERT_FILE", "trusted.pem")
}

#[test]
fn a_redirect_is_not_followed() {
    let (project, elsewhere) = (with_seat("{kind: http, url: '${SERVER}/seat'}"), Server::start());
    let redirect = Response::new(307, "").header("location", &format!("{}/seat", elsewhere.url));
    project.server.answer(move |_| Some(redirect.clone()));
    project.bench("run T").exits(3).says("redirects are not followed");
    assert!(elsewhere.calls().is_empty());
}

#[test]
fn calls_go_through_the_proxy_that_the_environment_names_unless_it_exempts_the_host() {
    let proxy = Server::start();
    let project = Project::new().with_variable("HTTP_PROXY", &proxy.url);
    project.run(0);
    assert_eq!(
        proxy.count(|call| call.target == format!("{}/seat", project.server.url)),
        24
    );
    assert!(project.server.calls().is_empty());
    let project = project.with_variable("NO_PROXY", "127.0.0.1");
    project.bench("run T --again").exits(0);
    assert_eq!([proxy.calls().len(), project.server.calls().len()], [24, 24]);
}

#[test]
fn an_error_that_came_through_a_proxy_names_it_without_its_password() {
    let proxy = Server::start();
    proxy.answer(|call| Some(Response::new(403, call.headers["proxy-authorization"].clone())));
    let project = Project::new().with_variable("HTTP_PROXY", &proxy.url.replace("//", "//me:made-up-password@"));
    let causes = &project.run(3)["causes"];
    assert_mentions(causes, &format!("Basic [secret] (through the proxy {})", proxy.url));
}

#[test]
fn the_password_of_a_proxy_that_is_written_without_a_scheme_is_struck_too() {
    let proxy = Server::start();
    proxy.answer(|call| Some(Response::new(407, call.headers["proxy-authorization"].clone())));
    let written = proxy.url.replace("http://", "me:made-up-password@");
    let project = Project::new().with_variable("http_proxy", &written);
    assert_mentions(&project.run(3)["causes"], "Basic [secret]");
}

#[test]
fn a_proxy_that_opens_no_tunnel_is_named() {
    let proxy = Server::start();
    let project = trusting_one_certificate("retries: 0");
    let secure = project.server.url.replace("http:", "https:");
    let project = project
        .with_variable("SECURE", &secure)
        .with_variable("HTTPS_PROXY", &proxy.url);
    let causes = &project.run(3)["causes"];
    assert_eq!(causes[0]["cause"], "connection");
    assert_mentions(causes, &format!("(through the proxy {})", proxy.url));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux reads SSL_CERT_FILE")]
fn an_untrusted_certificate_is_not_retried_and_works_once_it_is_trusted() {
    let project = trusting_one_certificate("retries: 3");
    make_certificate(&project, "own");
    let secure = Server::start_with_tls(&project.path("own.pem"), &project.path("own.key"));
    let project = project.with_variable("SECURE", &secure.url);

    let summary = project.run(3);
    assert_eq!(summary["causes"][0]["cause"], "connection");
    assert_mentions(&summary["causes"], "SSL_CERT_FILE");
    assert_eq!(summary["cost"]["retries"], 0);
    assert!(secure.calls().is_empty());

    project.with_variable("SSL_CERT_FILE", "own.pem").run(0);
    assert_eq!(secure.calls().len(), 4);
}

#[test]
fn https_to_a_server_without_tls_suggests_http() {
    let plain = TcpListener::bind("127.0.0.1:0").unwrap();
    let secure = format!("https://{}", plain.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in plain.incoming().flatten() {
            let _ = stream.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n");
            let _ = stream.read_to_end(&mut Vec::new());
        }
    });
    let project = trusting_one_certificate("retries: 0").with_variable("SECURE", &secure);
    assert_mentions(&project.run(3)["causes"], "use http://");
}

#[test]
fn compression_is_declined_and_a_server_that_insists_is_named_as_the_cause() {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(br#"{"text": "2"}"#).unwrap();
    let packed = Response::new(200, packer.finish().unwrap()).header("content-encoding", "gzip");
    let project = with_seat("{kind: http, url: '${SERVER}/seat', headers: {Accept-Encoding: gzip}}");
    project.server.answer(move |_| Some(packed.clone()));

    let summary = project.run(3);
    assert_eq!(project.server.calls()[0].headers["accept-encoding"], "identity");
    assert_mentions(&summary["causes"], "compressed the body with `gzip`");
    assert_eq!(summary["cost"]["retries"], 0);
}
