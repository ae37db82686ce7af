//! What a process cost, as the kernel counts it.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Usage {
    /// User and system seconds, its children's included.
    pub cpu: f64,
    pub wall: f64,
    /// Peak memory.
    pub megabytes: f64,
}

/// This program, in another role.
pub fn this_program(role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg(role);
    command
}

/// Runs a command that must succeed.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
pub fn measure(command: &mut Command) -> Usage {
    let mut errors = tempfile::tempfile().unwrap();
    command.stdout(Stdio::null()).stderr(errors.try_clone().unwrap());
    let began = Instant::now();
    let child = command.spawn().unwrap();
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), &raw mut status, 0, &raw mut usage);
        usage
    };
    let wall = began.elapsed().as_secs_f64();
    if status != 0 {
        let mut message = String::new();
        errors.rewind().unwrap();
        errors.read_to_string(&mut message).unwrap();
        panic!("{command:?} ended with code {}:\n{message}", libc::WEXITSTATUS(status));
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let bytes_per_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Usage {
        cpu: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        wall,
        megabytes: usage.ru_maxrss as f64 * bytes_per_unit / 1e6,
    }
}

/// The round with the median CPU time.
pub fn median(mut rounds: Vec<Usage>) -> Usage {
    rounds.sort_by(|one, other| one.cpu.total_cmp(&other.cpu));
    rounds[rounds.len() / 2]
}

/// The median round of each of several programs. They take turns, so that noise from the machine hits them alike.
pub fn medians<const PROGRAMS: usize>(
    rounds: usize,
    mut round: impl FnMut() -> [Usage; PROGRAMS],
) -> [Usage; PROGRAMS] {
    let rounds: Vec<[Usage; PROGRAMS]> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|program| median(rounds.iter().map(|round| round[program]).collect()))
}
