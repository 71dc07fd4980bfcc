//! How `ssh` is run, and what its failures mean.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use lazysql_core::driver::Tunnel;
use lazysql_core::{Code, Error, text};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

/// How long an `ssh` that is done with gets to finish.
pub(super) const LINGER: Duration = Duration::from_secs(2);

/// These win over the user's config.
const OPTIONS: [&str; 11] = [
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "NoHostAuthenticationForLocalhost=no",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "ControlPersist=no",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
];

/// `launcher`, which is or runs `ssh`, with `options` and the destination.
pub(super) fn command(launcher: &[&str], options: Vec<OsString>, tunnel: &Tunnel, timeout: Duration) -> Command {
    let mut command = Command::new(launcher[0]);
    command.args(&launcher[1..]).args(OPTIONS.iter().flat_map(|option| ["-o", option]));
    command.arg("-o").arg(format!("ConnectTimeout={}", timeout.as_secs().max(1))).args(options);
    command.args(tunnel.user().iter().flat_map(|user| ["-l", user]));
    command.args(tunnel.port().iter().flat_map(|port| ["-p".to_owned(), port.to_string()]));
    command.args(["--", tunnel.host()]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    // A jump host's `ssh` gets none of these options. This sends its questions to a program that declines them.
    command.env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false");
    // Ctrl-C must leave the tunnel up, for the cancel request.
    #[cfg(unix)]
    command.process_group(0);
    command
}

/// Drains what `child` says, and gives its last lines once it has ended.
pub(super) fn listen(child: &mut Child) -> impl Future<Output = String> + use<> {
    let stream = child.stderr.take();
    let reading = tokio::spawn(async move {
        let (mut stream, mut said, mut buffer) = (stream?, Vec::new(), [0; 4096]);
        while let Ok(count @ 1..) = stream.read(&mut buffer).await {
            said.drain(..said.len().saturating_sub(buffer.len()));
            said.extend(&buffer[..count]);
        }
        Some(String::from_utf8_lossy(&said).into_owned())
    });
    async {
        let said = tokio::time::timeout(LINGER, reading).await.ok().and_then(Result::ok).flatten().unwrap_or_default();
        let lines: Vec<_> = said.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        text::excerpt(&lines[lines.len().saturating_sub(3)..].join(" "), 400).into_owned()
    }
}

pub(super) fn failure(tunnel: &Tunnel, cause: &str) -> Error {
    let help = if cause.contains("can't reach") && cause.contains("forwarding") {
        "check the URL's host and port as the SSH server sees them, and that it allows forwarding".to_owned()
    } else if cause.contains("Host key verification failed") {
        format!("the user must check the host's key, and accept it in a terminal with: ssh ssh://{tunnel}")
    } else {
        format!("`ssh ssh://{tunnel}` must log in without asking anything; a key with a passphrase needs ssh-agent")
    };
    Error::new(Code::ConnectionFailed, format!("the SSH tunnel through {tunnel} failed: {cause}")).help(help)
}
